#include <fmt/chrono.h>

#include "support/agent_fixture.hpp"

namespace mortise::test {
namespace {

class ClockTool : public AgentFixture {
 public:
  ClockTool() { configure("[plugins.clock]\nconfig = { timezone = 'America/New_York' }"); }

  std::string added(const std::string& time, int amount, const std::string& unit) {
    return resultOf("addTime", writeJson({{"time", time}, {"amount", amount}, {"unit", unit}}));
  }

  std::string between(const std::string& start, const std::string& end) {
    return resultOf("getTimeDifference", writeJson(JsonObject{{"start", start}, {"end", end}}));
  }

  static std::string conversion(const std::string& time, const std::string& to = "UTC") {
    return writeJson(JsonObject{{"time", time}, {"to", to}});
  }
};

TEST_F(ClockTool, TellsTheTime) {
  const auto in_utc = [] { return fmt::format("{:%FT%T}+00:00", fmt::gmtime(std::time(nullptr))); };
  const std::string before = in_utc();
  const Json reading = parseJson(resultOf("getCurrentTime", R"({"timezone": "utc"})"));
  EXPECT_GE(textField(reading, "time"), before);
  EXPECT_LE(textField(reading, "time").substr(0, 16), in_utc());
  EXPECT_THAT(resultOf("getCurrentTime"), says("America/New_York"));
  EXPECT_THAT(between("today", "today"), says("no time"));
  EXPECT_THAT(resultOf("convertTime", conversion("9:30", "US/Eastern")), says("T09:30:00"));
}

TEST_F(ClockTool, ConvertsByTheRulesOfThatDay) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"2025-01-15T12:00", "Europe/London", "2025-01-15T17:00:00+00:00"},
      {"2025-03-15 12:00:30", "europe/london", "2025-03-15T16:00:30+00:00"},
      {"2100-07-01T12:00", "UTC", "2100-07-01T16:00:00+00:00"},
      {"2025-07-01T20:00:00.250Z", "Asia/Kathmandu", "2025-07-02T01:45:00+05:45"},
      {"2025-11-02T01:30-05:00", "UTC+8", "2025-11-02T14:30:00+08:00"},
      {"2025-07-01", "GMT-3:30", "2025-07-01T00:30:00-03:30"},
      {"2025-07-01T12:00", "America/Los Angeles", "2025-07-01T09:00:00-07:00"}};
  for (const auto& [time, to, expected] : cases) {
    EXPECT_THAT(resultOf("convertTime", conversion(time, to)), says(expected));
  }
}

TEST_F(ClockTool, RefusesATimeThatIsNotExactlyOne) {
  EXPECT_THAT(errorOf("convertTime", conversion("2025-03-09T02:30")),
              says("does not exist", "03:00-04:00"));
  EXPECT_THAT(errorOf("convertTime", conversion("2025-11-02T01:30")),
              says("twice", "01:30-04:00", "01:30-05:00"));
  for (const char* time : {"2025-02-29", "03/04/2025", "25-03-04", "2025-03-04T24:30", "3:00 pm",
                           "2025-03-04T10:00 EST", ""}) {
    EXPECT_THAT(errorOf("convertTime", conversion(time)), says("YYYY-MM-DD")) << time;
  }
}

TEST_F(ClockTool, SuggestsZonesAndOpensNoOtherFile) {
  const std::map<std::string, std::string> cases = {{"Asia/Tokio", "did you mean Asia/Tokyo?"},
                                                    {"new york", "did you mean America/New_York?"},
                                                    {"America/Paris", "did you mean Europe/Paris?"},
                                                    {"EST", "Name a large city"},
                                                    {"MSK", "Name a large city"},
                                                    {"", "is no time zone"},
                                                    {"UTC+99", "is no time zone"},
                                                    {"../zoneinfo/UTC", "is no time zone"}};
  for (const auto& [zone, words] : cases) {
    EXPECT_THAT(errorOf("convertTime", conversion("now", zone)), says(words));
  }
  set("plugins.clock.config.timezone=Europe/Berln");
  EXPECT_THAT([&] { agent(); }, failsWith(ErrorKind::manifest, "timezone", "Europe/Berlin"));
}

TEST_F(ClockTool, StopsAtTheEndOfAMonth) {
  EXPECT_THAT(added("2024-01-31", 1, "months"), says("2024-02-29", "Thursday", "no day 31"));
  EXPECT_THAT(added("2024-02-29", 1, "years"), says("2025-02-28"));
  EXPECT_THAT(added("2025-03-31", -13, "months"), says("2024-02-29"));
  EXPECT_EQ(added("2024-12-25", 2, "weeks"), R"({"time":"2025-01-08","weekday":"Wednesday"})");
  for (const char* unit : {"years", "days", "hours"}) {
    const Json call = {{"time", "now"}, {"amount", -1'000'000'000}, {"unit", unit}};
    EXPECT_THAT(errorOf("addTime", writeJson(call)), says("1 to 9999"));
  }
}

TEST_F(ClockTool, CountsOnTheCalendarOfAForeignOffset) {
  EXPECT_THAT(added("2025-03-30T22:00-07:00", 1, "months"), says("2025-04-30T22:00:00-07:00"));
  EXPECT_THAT(added("2025-03-01T01:00Z", 1, "months"), says("2025-04-01T01:00:00+00:00"));
  EXPECT_THAT(added("2025-03-08T12:00-05:00", 1, "days"), says("2025-03-09T12:00:00-04:00"));
}

TEST_F(ClockTool, TellsADayFromTwentyFourHours) {
  EXPECT_THAT(added("2025-03-08T12:00", 1, "days"), says("2025-03-09T12:00:00-04:00"));
  EXPECT_THAT(added("2025-03-08T12:00", 24, "hours"), says("2025-03-09T13:00:00-04:00"));
  EXPECT_THAT(added("2025-03-08T02:30", 1, "days"), says("2025-03-09T03:30:00-04:00", "skip"));
  EXPECT_THAT(added("2025-11-01T01:30", 1, "days"), says("2025-11-02T01:30:00-04:00", "twice"));
  EXPECT_EQ(between("2025-03-08T12:00", "2025-03-09T12:00"),
            R"({"duration":"1 day","totalDays":1,"totalSeconds":82800})");
}

TEST_F(ClockTool, MeasuresSpans) {
  EXPECT_EQ(between("2000-02-29", "2025-04-01"),
            R"({"duration":"25 years, 1 month, 3 days","totalDays":9163})");
  EXPECT_EQ(between("2025-03-10", "2025-03-01"), R"({"duration":"9 days earlier","totalDays":-9})");
  EXPECT_THAT(between("2025-01-31T23:00", "2025-02-01T01:01:01"),
              says("\"2 hours, 1 minute, 1 second\""));
  EXPECT_THAT(between("2025-11-02T01:45-04:00", "2025-11-02T01:15-05:00"), says("\"30 minutes\""));
}

}  // namespace
}  // namespace mortise::test
