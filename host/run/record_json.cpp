#include "run/record_json.hpp"

#include <charconv>
#include <ctime>

#include <fmt/chrono.h>

#include "run/later_turns.hpp"
#include "run/report.hpp"
#include "run/request.hpp"

namespace mortise::run {
namespace {

JsonObject withBeginning(const Report& report, const store::RunRecord& record) {
  const Request request = requestOf(record);
  JsonObject json = toJson(report);
  json["agent"] = record.agent;
  json["scope"] = record.scope;
  if (!request.user.empty()) json["user"] = request.user;
  if (!request.conversation.empty()) json["conversation"] = request.conversation;
  json["input"] = request.input;
  if (!request.attachments.empty()) json["attachments"] = encodeJson(request.attachments);
  if (!request.context.empty()) json["context"] = request.context;
  if (!request.history.empty()) json["history"] = encodeJson(request.history);
  if (!request.plugins.empty()) json["plugins"] = encodeJson(request.plugins);
  json["created"] = isoTime(record.created);
  json["updated"] = isoTime(record.updated);
  return json;
}

}  // namespace

std::string isoTime(store::Time time) {
  const auto milliseconds = time.time_since_epoch().count();
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(milliseconds / 1000), milliseconds % 1000);
}

store::Time timeOfIso(const std::string& text) {
  std::tm parts{};
  const char* rest = strptime(text.c_str(), "%FT%T.", &parts);
  int milliseconds = 0;
  if (rest) std::from_chars(rest, text.c_str() + text.size(), milliseconds);
  return store::Time(std::chrono::seconds(timegm(&parts)) + Duration(milliseconds));
}

JsonObject entryToJson(const store::Entry& entry) {
  return {{"key", entry.key},
          {"kind", entry.kind},
          {"time", isoTime(entry.time)},
          {"body", journal::bodyOf(entry)}};
}

JsonObject runToJson(store::Store& store, const store::RunRecord& record) {
  return withBeginning(currentReport(store, record), record);
}

JsonObject runWithJournalToJson(store::Store& store, const store::RunRecord& record) {
  Report report = currentReport(store, record);
  report.usage = {};
  JsonArray listed;
  for (const store::Entry& entry : store.entries(record.id)) {
    report.usage.count(journal::toRecord(entry).entry);
    listed.push_back(entryToJson(entry));
  }
  JsonObject json = withBeginning(report, record);
  json["entries"] = std::move(listed);
  return json;
}

}  // namespace mortise::run
