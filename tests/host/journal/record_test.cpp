#include "journal/record.hpp"

#include "support/matchers.hpp"

namespace mortise::journal {
namespace {

using test::isJson;

Record read(std::string kind, std::string body) {
  return toRecord({.key = "0.0", .kind = std::move(kind), .body = std::move(body)});
}

TEST(Records, KeepEveryStoredKey) {
  const std::vector<std::pair<std::string, std::string>> entries{
      {"reply", R"({"text": "a", "calls": [{"id": "i", "name": "n", "arguments": ""}],
                    "usage": {"input_tokens": 3, "cost": 0.5}, "cut_short": true, "agent": "b",
                    "adjustments": {"protocol": "constrained", "quirks": ["no_stop"],
                                    "trim": {"first": 1}},
                    "model": "m", "gave_up": [""], "ms": 4, "value": null, "refused": "r",
                    "correction": true, "time_used": 9})"},
      {"failure", R"({"error": "e"})"},
      {"pending", R"({"tool": "t", "admitted": true, "arguments": {}, "asked": "",
                      "pending": {"id": "0.0", "kind": "approval", "tool": "t", "arguments": {}}})"},
      {"decision", R"({"tool": "t", "verdict": "deny", "value": null, "by": ""})"},
      {"intent", R"({"tool": "t"})"},
      {"result", R"({"tool": "t", "text": "", "failed": true, "reason": "unavailable"})"},
      {"start", R"({"strategy": "s", "task": ""})"},
      {"answer", R"({"text": ""})"},
      {"retrieve", R"({"query": "", "hits": [], "failures": []})"},
      {"notes", R"({"notes": []})"},
      {"step", R"({"kind": "k", "text": "", "data": false})"},
      {"tools", R"({"tools": []})"},
      {"pickup", "{}"}};
  for (const auto& [kind, body] : entries) {
    const store::Entry again = toStored(read(kind, body));
    EXPECT_EQ(again.kind, kind);
    EXPECT_THAT(parseJson(again.body), isJson(body));
  }
}

TEST(Records, IgnoreWhatALaterReleaseAdded) {
  EXPECT_TRUE(read("novel", "{}").as<UnknownEntry>());
  const Record record = read("decision", R"({"tool": "t", "verdict": "novel", "novel": 1})");
  EXPECT_EQ(record.as<Decision>()->verdict, Verdict::deny);
}

TEST(Records, OfTheFirstFormatGainWhatTheySaidOnlyInWords) {
  const Record failed =
      read("result", R"({"ran": true, "failed": true, "text": "Error: t ran and failed: Full."})");
  EXPECT_EQ(failed.as<Result>()->detail, "Full.");
}

TEST(Records, ThatAreDamagedAreAnError) {
  EXPECT_THAT([] { read("reply", "[1"); }, test::failsWith(ErrorKind::store, "damaged"));
}

}  // namespace
}  // namespace mortise::journal
