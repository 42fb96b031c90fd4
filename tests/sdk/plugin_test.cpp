#include <fmt/format.h>

#include <mortise/text.hpp>

#include "sdk/driver.hpp"
#include "support/files.hpp"
#include "support/matchers.hpp"
#include "support/program.hpp"

namespace mortise::test {
namespace {

class PluginTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(plugin.create().status, MORTISE_OK); }

  Driver plugin = Driver("tests/plugins/services");
};

TEST_F(PluginTest, EachExceptionBecomesAStatusAndAReason) {
  const std::vector<std::tuple<std::string, mortise_status, std::string>> cases = {
      {"tool", MORTISE_FAILED, "Try another."},
      {"passing", MORTISE_PASSING, "Try later."},
      {"fatal", MORTISE_FATAL, "Give up."},
      {"standard", MORTISE_FAILED, "Too far."},
      {"other", MORTISE_FAILED, "no std::exception"}};
  for (const auto& [what, status, reason] : cases) {
    const Response response = plugin.call("raise", fmt::format(R"({{"what": "{}"}})", what));
    EXPECT_EQ(response.status, status) << what;
    EXPECT_THAT(response.text(), says(reason));
  }
}

TEST_F(PluginTest, RefusesWhatItDoesNotKnow) {
  EXPECT_EQ(plugin.invoke("dance", "{}").status, MORTISE_UNSUPPORTED);
  EXPECT_EQ(plugin.invoke("call", "{").status, MORTISE_FAILED);
  EXPECT_THAT(plugin.call("dance").text(), says("no tool dance"));
}

TEST_F(PluginTest, AResultKeepsItsParts) {
  const std::vector<Part> parts = plugin.call("picture").parts;
  ASSERT_EQ(parts.size(), 3U);
  EXPECT_EQ(parts[0].kind, MORTISE_PART_TEXT);
  EXPECT_EQ(parts[1].kind, MORTISE_PART_JSON);
  EXPECT_EQ(parts[2].kind, MORTISE_PART_BYTES);
  EXPECT_EQ(parts[2].media_type, "image/png");
  EXPECT_EQ(parts[2].data, std::string("\x89\0", 2));
}

TEST_F(PluginTest, AsksForTheRunsFactsOnceAndForTheTimeAfresh) {
  plugin.expect("context", "{}", R"({"run": "r", "scope": "s", "agent": "a", "conversation": "c",
                                     "key": "k", "values": {"away": "yes"}, "time_left_ms": 9})");
  plugin.expect("context", "{}", R"({"time_left_ms": 5})");
  EXPECT_THAT(plugin.call("whereabouts").json(),
              isJson(R"(["one", "/agents", "r", "s", "a", "c", "k", "yes", null, 5, false])"));
}

TEST_F(PluginTest, LogsAndReportsProgressEvenToAHostThatLacksThem) {
  plugin.expect("log", R"({"level": "warning", "message": "Low on ink."})");
  plugin.expect("progress", R"({"done": 1, "total": 4, "message": "Printing."})",
                refusal(MORTISE_UNSUPPORTED, ""));
  const Response response = plugin.call("report");
  EXPECT_EQ(response.status, MORTISE_OK);
  EXPECT_TRUE(response.parts.empty());
}

constexpr std::string_view http_request = R"({"url": "u", "method": "POST", "query": {"q": "a b"},
    "headers": {"accept": "text/plain"}, "body": "hello", "timeout_ms": 2000, "max_bytes": 100})";

TEST_F(PluginTest, FetchesThroughTheHost) {
  const Part head = {MORTISE_PART_JSON, "", R"({"status":404,"url":"v","headers":{"etag":"e"}})"};
  plugin.expect("http", http_request, {MORTISE_OK, {head, {MORTISE_PART_BYTES, "", "Gone."}}});
  EXPECT_THAT(plugin.call("fetch", R"({"url": "u"})").json(), isJson(R"([404,"v","e","Gone."])"));
}

TEST_F(PluginTest, TheHostsRefusalKeepsItsKind) {
  for (const mortise_status status :
       {MORTISE_FAILED, MORTISE_PASSING, MORTISE_FATAL, MORTISE_STOPPED}) {
    plugin.expect("http", http_request, refusal(status, "No."));
    EXPECT_EQ(plugin.call("fetch", R"({"url": "u"})").status, status);
  }

  // It is the host that lacks an operation here, and not the plugin.
  plugin.expect("http", http_request, refusal(MORTISE_UNSUPPORTED, ""));
  const Response response = plugin.call("fetch", R"({"url": "u"})");
  EXPECT_EQ(response.status, MORTISE_FAILED);
  EXPECT_THAT(response.text(), says("does not offer", "http"));
}

TEST_F(PluginTest, EmbedsIfTheAgentHasAModelForIt) {
  const std::string_view request = R"({"texts": ["one", "two"], "model": "embeddings"})";
  plugin.expect("embed", request, R"({"model": "m", "vectors": [[1, 0], [0.5, 0.1]]})");
  EXPECT_THAT(plugin.call("embed").json(), isJson(R"(["m", 0.5])"));
  plugin.expect("embed", request, refusal(MORTISE_UNSUPPORTED, ""));
  EXPECT_THAT(plugin.call("embed").json(), isJson(R"("none")"));
}

TEST_F(PluginTest, ValidatesTextAndValues) {
  plugin.expect("validate", R"({"type": "integer", "text": "7"})", R"({"valid":true,"value":7})");
  plugin.expect("validate", R"({"type": "string", "value": 7})", R"({"errors": ["not text"]})");
  EXPECT_THAT(plugin.call("validate", R"({"text": "7"})").json(), isJson(R"([true,["not text"]])"));
}

TEST_F(PluginTest, FindsTheOptionalMembers) {
  EXPECT_THAT(plugin.invoke("retrieve", R"({"query": "q", "top": 3})").json(), isJson(R"({"hits": [
      {"id": "1", "title": "First", "text": "q", "url": "file:///1", "score": 3},
      {"id": "2", "title": "Second", "text": "more"}]})"));
  EXPECT_EQ(plugin.invoke("index", "{}").text(), "Indexed 2 documents.");
  plugin.expect("notes", R"({"items": [{"erase": "r done"}]})", R"({"items": [{}]})");
  EXPECT_EQ(plugin.invoke("ended", R"({"run": "r", "status": "done"})").status, MORTISE_OK);
}

TEST(PluginSetupTest, ChecksWithNoInstance) {
  Driver plugin("tests/plugins/services");
  EXPECT_THAT(plugin.invoke("check", R"({"instance": "x", "config": {"broken": true}})").json(),
              isJson(R"({"faults": [{"path": ["broken"], "message": "x is broken"}],
                         "warnings": [], "strategies": [], "instructions": ""})"));
  EXPECT_THAT(plugin.invoke("check", R"({"options": {"play": "nest", "inner": {}}})").json(),
              isJson(R"({"faults": [], "warnings": [{"path": [], "message": "there are no tools"}],
                         "strategies": [["inner"]], "instructions": ""})"));
}

TEST(PluginSetupTest, AConstructorThatThrowsGivesItsReason) {
  Driver plugin("tests/plugins/services");
  plugin.expect("log", R"({"level": "error", "message": "Giving up."})");
  const Response response = plugin.create(R"({"broken": true})");
  EXPECT_EQ(response.status, MORTISE_FAILED);
  EXPECT_EQ(response.text(), "It is broken.");
}

TEST(PluginSetupTest, AMemberThatIsAbsentIsUnsupported) {
  Driver plugin("lib/mortise/plugins/direct");
  plugin.create();
  for (const char* operation : {"check", "retrieve", "index", "ended"}) {
    EXPECT_EQ(plugin.invoke(operation, "{}").status, MORTISE_UNSUPPORTED) << operation;
  }
}

TEST(PluginSetupTest, ALibraryExportsOneSymbol) {
  for (const char* file : {"tests/plugins/services/libservices.so", "examples/dates/libdates.so"}) {
    const Finished listed = runProgram({"nm", "-D", "--defined-only", buildDir() / file});
    EXPECT_THAT(split(trim(listed.out), '\n'),
                testing::ElementsAre(testing::EndsWith(" T mortise_plugin_entry")));
  }
}

TEST(ThermostatTest, ASettingBelongsToItsConversationOrElseToItsRun) {
  Driver plugin("lib/mortise/plugins/thermostat");
  plugin.create();
  plugin.expect("context", "{}", R"({"run": "r"})");
  plugin.expect("notes", R"({"items": [{"get": "one/run/r/living"}]})", R"({"items": [{}]})");
  EXPECT_THAT(plugin.call("getRoomTemp", R"({"room": "living"})").json(), isJson("74"));

  plugin.expect("context", "{}", R"({"run": "r", "conversation": "c"})");
  plugin.expect("notes", R"({"items": [{"set": "one/conversation/c/bedroom", "value": 76}]})",
                R"({"items": [{}]})");
  EXPECT_EQ(plugin.call("setRoomTemp", R"({"temp": 76, "room": "bedroom"})").text(),
            "The bedroom thermostat is set to 76 degrees.");

  plugin.expect("context", "{}", R"({"run": "s", "conversation": "c"})");
  plugin.expect("notes", R"({"items": [{"get": "one/conversation/c/bedroom"}]})",
                R"({"items": [{"value": 76}]})");
  EXPECT_THAT(plugin.call("getRoomTemp", R"({"room": "bedroom"})").json(), isJson("76"));
}

TEST(ThermostatTest, ARunsSettingsGoOnceItCannotBeResumed) {
  Driver plugin("lib/mortise/plugins/thermostat");
  plugin.create();
  EXPECT_EQ(plugin.invoke("ended", R"({"run": "r", "status": "failed"})").status, MORTISE_OK);
  plugin.expect("notes", R"({"items": [{"list": "one/run/r/"}]})",
                R"({"items": [{"notes": [{"key": "one/run/r/living", "value": 76}]}]})");
  plugin.expect("notes", R"({"items": [{"erase": "one/run/r/living"}]})", R"({"items": [{}]})");
  EXPECT_EQ(plugin.invoke("ended", R"({"run": "r", "status": "done"})").status, MORTISE_OK);
}

/// Calls a tool of the example in C, which asks for each of its `inputs` in turn.
Response callDates(const std::vector<std::pair<std::string, std::string>>& inputs) {
  Driver plugin("examples/dates");
  for (const auto& [path, text] : inputs) {
    plugin.expect("input", writeJson(JsonObject{{"path", path}}), {MORTISE_OK, {{.data = text}}});
  }
  return plugin.invoke("call", "{}");
}

TEST(DatesTest, KnowsTheCalendar) {
  const std::vector<std::pair<std::string, std::string>> days = {{"1970-01-01", "Thursday"},
                                                                 {"2024-02-29", "Thursday"},
                                                                 {"0001-01-01", "Monday"},
                                                                 {"9999-12-31", "Friday"},
                                                                 {"soon", "YYYY-MM-DD"}};
  for (const auto& [date, name] : days) {
    EXPECT_THAT(callDates({{"/tool", "weekday"}, {"/arguments/date", date}}).text(), says(name));
  }
  const Response between = callDates({{"/tool", "daysBetween"},
                                      {"/arguments/from", "2000-03-01"},
                                      {"/arguments/to", "1900-02-28"}});
  EXPECT_THAT(between.json(), isJson("-36526"));
}

TEST(DatesTest, DescribesItself) {
  const Json description = Driver("examples/dates").invoke("describe", "{}").json();
  EXPECT_EQ(objectField(description, "tools").size(), 2U);
}

}  // namespace
}  // namespace mortise::test
