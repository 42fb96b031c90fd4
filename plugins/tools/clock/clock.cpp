#include <array>

#include <fmt/format.h>

#include "clock.gen.hpp"
#include "moment.hpp"

namespace mortise::clock {
namespace {

Reading readingOf(const Moment& moment) {
  // strftime would name the day in the language of the host's locale.
  static constexpr std::array weekdays = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                          "Friday", "Saturday", "Sunday"};
  const cctz::weekday weekday = cctz::get_weekday(cctz::civil_day(moment.civil()));
  const char* format = moment.has_time ? "%E4Y-%m-%dT%H:%M:%S%Ez" : "%E4Y-%m-%d";
  Reading reading{.time = cctz::format(format, moment.instant, moment.zone.rules),
                  .weekday = weekdays.at(static_cast<std::size_t>(weekday))};
  if (moment.has_time) reading.timezone = moment.zone.name;
  if (!moment.note.empty()) reading.note = moment.note;
  return reading;
}

std::string inWords(const Span& span) {
  std::vector<std::string> parts;
  const auto add = [&](std::int64_t count, std::string_view unit) {
    if (count != 0) parts.push_back(fmt::format("{} {}{}", count, unit, count == 1 ? "" : "s"));
  };
  add(span.months / 12, "year");
  add(span.months % 12, "month");
  add(span.days, "day");
  add(span.seconds / 3600, "hour");
  add(span.seconds / 60 % 60, "minute");
  add(span.seconds % 60, "second");
  return parts.empty() ? "no time" : join(parts, ", ");
}

Moment moved(const Moment& start, std::int64_t amount, AddTimeUnit unit) {
  switch (unit) {
    case AddTimeUnit::years:
      return addToCalendar(start, amount * 12, 0);
    case AddTimeUnit::months:
      return addToCalendar(start, amount, 0);
    case AddTimeUnit::weeks:
      return addToCalendar(start, 0, amount * 7);
    case AddTimeUnit::days:
      return addToCalendar(start, 0, amount);
    case AddTimeUnit::hours:
      return addSeconds(start, amount * 3600);
    case AddTimeUnit::minutes:
      return addSeconds(start, amount * 60);
    case AddTimeUnit::seconds:
      break;
  }
  return addSeconds(start, amount);
}

class Clock {
 public:
  explicit Clock(const Config& config) : home_(zones_.find(config.timezone)) {}

  static void check(const Config& config, Check& check) {
    try {
      Zones().find(config.timezone);
    } catch (const ToolError& error) {
      check.faults.push_back({error.what(), {"timezone"}});
    }
  }

  Reading getCurrentTime(const GetCurrentTime& args) const {
    return readingOf(now(zoneOf(args.timezone)));
  }

  Reading convertTime(const ConvertTime& args) const {
    return readingOf({readMoment(args.time, zoneOf(args.from)).instant, zones_.find(args.to)});
  }

  Reading addTime(const AddTime& args) const {
    const Moment start =
        args.timezone ? readMoment(args.time, zoneOf(args.timezone)) : asWritten(args.time);
    return readingOf(moved(start, args.amount, args.unit));
  }

  GetTimeDifferenceResult getTimeDifference(const GetTimeDifference& args) const {
    const Zone zone = zoneOf(args.timezone);
    const Moment start = readMoment(args.start, zone);
    const Moment end = readMoment(args.end, zone);
    const bool backwards = end.instant < start.instant;
    const Span span = spanBetween(backwards ? end : start, backwards ? start : end);

    GetTimeDifferenceResult result{.duration = inWords(span) + (backwards ? " earlier" : ""),
                                   .totalDays = backwards ? -span.total_days : span.total_days};
    if (start.has_time || end.has_time) result.totalSeconds = (end.instant - start.instant).count();
    return result;
  }

 private:
  Zone zoneOf(const std::optional<std::string>& name) const {
    return name ? zones_.find(*name) : home_;
  }

  /// In the home zone, unless it has an offset that is not the home's: its date may differ there.
  Moment asWritten(std::string_view time) const {
    Moment at_home = readMoment(time, home_);
    const std::size_t sign = time.find_first_of("+-Zz", time.find(':'));
    if (sign == std::string_view::npos) return at_home;
    const bool signed_offset = time[sign] == '+' || time[sign] == '-';
    const Moment there{at_home.instant, zones_.find(signed_offset ? time.substr(sign) : "UTC")};
    return there.civil() == at_home.civil() ? at_home : there;
  }

  Zones zones_;
  Zone home_;
};

}  // namespace
}  // namespace mortise::clock

MORTISE_PLUGIN(mortise::clock::Clock)
