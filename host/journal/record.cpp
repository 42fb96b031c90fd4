#include "journal/record.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/overloaded.hpp"

namespace mortise::journal {
namespace {

constexpr std::string_view time_used_key = "time_used";

Entry blankEntryOf(std::string_view kind) {
  Entry entry;
  boost::mp11::mp_for_each<boost::mp11::mp_transform<std::type_identity, Entry>>([&](auto each) {
    using Kind = decltype(each)::type;
    if (Kind::entry_kind == kind) entry.emplace<Kind>();
  });
  return entry;
}

/// The first release stored a tool's reason only within these words. A paused run must find it
/// again, or its strategy would take another path.
void upgradeFirstFormat(Result& result) {
  constexpr std::string_view before_detail = " ran and failed: ";
  if (!result.ran || !result.failed || !result.detail.empty()) return;
  const std::size_t at = result.text.find(before_detail);
  if (at != std::string::npos) result.detail = result.text.substr(at + before_detail.size());
}

}  // namespace

std::string_view effectOf(const Entry& entry) {
  return std::visit([](const auto& held) { return held.effect; }, entry);
}

const CallHeader* callHeaderOf(const Entry& entry) {
  return std::visit(
      Overloaded{
          [](const std::derived_from<CallHeader> auto& call) -> const CallHeader* { return &call; },
          [](const auto& /*other*/) -> const CallHeader* { return nullptr; }},
      entry);
}

store::Entry toStored(const Record& record) {
  std::string body = encodeText(record.entry);
  if (record.time_used != Duration::zero()) {
    const char* comma = body == "{}" ? "" : ",";
    body.insert(body.size() - 1,
                fmt::format(R"({}"{}":{})", comma, time_used_key, record.time_used.count()));
  }
  return {record.key, std::string(kindOf(record.entry)), std::move(body), record.time};
}

Json bodyOf(const store::Entry& stored) {
  std::optional<Json> body = tryParseJson(stored.body, JsonRules::lenient);
  if (body && body->is_object()) return std::move(*body);
  throw Error(ErrorKind::store, "the entry {} of the run's journal is damaged", stored.key);
}

Record toRecord(const store::Entry& stored) {
  const Json body = bodyOf(stored);
  Record record{stored.key, blankEntryOf(stored.kind), stored.time};
  std::visit([&](auto& entry) { decodeJson(body, entry); }, record.entry);
  decodeJson(field(body, time_used_key), record.time_used);
  if (auto* result = std::get_if<Result>(&record.entry)) upgradeFirstFormat(*result);
  return record;
}

std::vector<Record> readRecords(store::Store& store, const std::string& run,
                                std::initializer_list<std::string_view> effects) {
  std::vector<Record> records;
  for (const store::Entry& stored : store.entries(run)) {
    if (effects.size() == 0 || std::ranges::count(effects, stored.kind) > 0 ||
        std::ranges::count(effects, effectOf(blankEntryOf(stored.kind))) > 0) {
      records.push_back(toRecord(stored));
    }
  }
  return records;
}

}  // namespace mortise::journal
