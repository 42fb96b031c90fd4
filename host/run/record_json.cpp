#include "run/record_json.hpp"

#include <fmt/chrono.h>

#include "run/supervisor/runner.hpp"

namespace mortise::run {
namespace {

JsonObject withBeginning(const Report& report, const store::RunRecord& record) {
  const Request request = requestOf(record);
  JsonObject json = toJson(report);
  json["agent"] = record.agent;
  json["scope"] = record.scope;
  if (!record.conversation.empty()) json["conversation"] = record.conversation;
  json["input"] = request.input;
  if (!request.context.empty()) json["context"] = request.context;
  if (!request.history.empty()) json["history"] = request.history;
  json["created"] = isoTime(record.created);
  json["updated"] = isoTime(record.updated);
  return json;
}

}  // namespace

std::string isoTime(store::Time time) {
  const auto milliseconds = time.time_since_epoch().count();
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(milliseconds / 1000), milliseconds % 1000);
}

JsonObject toJson(const Record& entry) {
  return {{"key", entry.key},
          {"kind", entry.kind},
          {"time", isoTime(entry.time)},
          {"body", entry.body}};
}

JsonObject runToJson(const store::RunRecord& record) {
  return withBeginning(reportOf(record), record);
}

JsonObject runToJson(const store::RunRecord& record, const std::vector<Record>& journal) {
  Report report = reportOf(record);
  report.usage = {};
  JsonArray entries;
  for (const Record& entry : journal) {
    report.usage.count(entry.kind, entry.body);
    entries.push_back(toJson(entry));
  }
  JsonObject json = withBeginning(report, record);
  json["entries"] = std::move(entries);
  return json;
}

}  // namespace mortise::run
