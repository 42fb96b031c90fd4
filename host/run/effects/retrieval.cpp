#include "run/effects/retrieval.hpp"

#include <algorithm>
#include <unordered_map>

#include <mortise/text.hpp>

#include "base/concurrency/threads.hpp"
#include "base/log.hpp"
#include "run/gate/dispatch.hpp"

namespace mortise::run {
namespace {

constexpr std::size_t max_hit_bytes = 256 * kibibyte;

struct Answered {
  JsonArray hits;
  std::string failure;
};

JsonObject checkedHit(const Json& hit, const std::string& source) {
  JsonObject checked{{"id", findField(hit, "id") ? toText(field(hit, "id")) : ""},
                     {"source", source},
                     {"title", textField(hit, "title")},
                     {"text", cutUtf8(textField(hit, "text"), max_hit_bytes)},
                     {"score", numberField(hit, "score").value_or(0)}};
  if (!textField(hit, "url").empty()) checked["url"] = textField(hit, "url");
  return checked;
}

Answered askSource(Run& run, const agent::AgentPtr& agent, const std::string& key,
                   const agent::Source& source, const Query& query) {
  run.addUsed(source.instance);
  const auto outcome = dispatch(
      run, agent,
      {*source.instance, "retrieve", retrieveInput(query.text, query.top), key, source.timeout});
  if (!outcome || !outcome->ok()) {
    const std::string reason = outcome ? outcome->text() : source.instance->whyStuck();
    return {.failure = fmt::format("{}: {}", source.name, shorten(reason, 1000))};
  }
  Answered answered;
  const Json json = outcome->json();
  for (const Json& hit : arrayField(json, "hits")) {
    if (std::ssize(answered.hits) < query.top)
      answered.hits.push_back(checkedHit(hit, source.name));
  }
  return answered;
}

/// Two hits are one if their text is the same but for letter case and white space.
std::string identityOf(const Json& hit) {
  std::string text = toLower(textField(hit, "text"));
  std::erase_if(text, [](char c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; });
  return text.empty() ? writeJson(hit) : text;
}

/// Reciprocal rank fusion, since the scores of different retrievers cannot be compared.
JsonArray mergeByRank(const std::vector<Answered>& lists, std::int64_t top) {
  constexpr double damping = 60;  // as in Cormack, Clarke and Büttcher, 2009
  struct Ranked {
    Json hit;
    double score = 0;
    const Answered* last_list = nullptr;
  };
  std::vector<Ranked> merged;
  std::unordered_map<std::string, std::size_t> positions;
  for (const Answered& list : lists) {
    double rank = 0;
    for (const Json& hit : list.hits) {
      std::string identity = identityOf(hit);
      // Within one source, the same words under another title are said of something else.
      if (const auto twin = positions.find(identity); twin != positions.end()) {
        const Json& earlier = merged[twin->second].hit;
        if (field(earlier, "source") == field(hit, "source") &&
            !equalsIgnoringCase(textField(earlier, "title"), textField(hit, "title"))) {
          identity.append("\n").append(textField(hit, "title"));
        }
      }
      const auto [position, is_new] = positions.emplace(std::move(identity), merged.size());
      if (is_new) merged.push_back({hit});
      Ranked& ranked = merged[position->second];
      if (std::exchange(ranked.last_list, &list) != &list) ranked.score += 1 / (damping + ++rank);
    }
  }
  std::ranges::stable_sort(merged, std::greater(), &Ranked::score);

  JsonArray hits;
  for (Ranked& ranked : merged) {
    if (std::ssize(hits) == top) break;
    const bool unscored = numberField(ranked.hit, "score") == 0;
    if (lists.size() > 1 || unscored) ranked.hit.as_object()["score"] = ranked.score;
    hits.push_back(std::move(ranked.hit));
  }
  return hits;
}

}  // namespace

std::string retrieveInput(std::string_view query, std::int64_t top) {
  return writeJson(JsonObject{{"query", query}, {"top", top}});
}

JsonObject retrieve(Run& run, const agent::AgentPtr& agent, const std::string& key,
                    const Query& query) {
  std::vector<Answered> lists(query.sources.size());
  runTogether(lists.size(), [&](std::size_t index) {
    lists[index] = askSource(run, agent, key, *query.sources[index], query);
  });
  JsonArray failures;
  for (const Answered& list : lists) {
    if (list.failure.empty()) continue;
    logAt(LogLevel::warning, "{}", list.failure);
    failures.emplace_back(list.failure);
  }
  return {{"hits", mergeByRank(lists, query.top)}, {"failures", std::move(failures)}};
}

std::string describeHits(const loader::Outcome& outcome) {
  const Json json = outcome.json();
  std::vector<std::string> passages;
  for (const Json& hit : arrayField(json, "hits")) {
    const std::string_view origin = textField(hit, findField(hit, "url") ? "url" : "id");
    passages.push_back(fmt::format("[{}] {} ({})\n{}", passages.size() + 1, textField(hit, "title"),
                                   origin, textField(hit, "text")));
  }
  return passages.empty() ? "Nothing was found. Try other words." : join(passages, "\n\n");
}

}  // namespace mortise::run
