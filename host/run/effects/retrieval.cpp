#include "run/effects/retrieval.hpp"

#include <algorithm>
#include <unordered_map>

#include <mortise/text.hpp>

#include "base/concurrency/threads.hpp"
#include "base/log.hpp"
#include "run/gate/dispatch.hpp"
#include "run/policy/exposure.hpp"

namespace mortise::run {
namespace {

constexpr std::size_t max_hit_bytes = 256 * kibibyte;

using journal::Hit;

struct Answered {
  std::vector<Hit> hits;
  std::string failure;
};

loader::Outcome outcomeIn(const journal::Result& result) {
  if (result.failed) return loader::Outcome::failure(loader::Status::failed, result.text);
  return result.value ? loader::Outcome::ofJson(*result.value)
                      : loader::Outcome::ofText(result.text);
}

Answered askSource(Run& run, const agent::AgentPtr& agent, const std::string& key,
                   const agent::Source& source, const Query& query) {
  const auto gated = query.gated.find(&source);
  const auto outcome = gated != query.gated.end()
                           ? outcomeIn(gated->second)
                           : dispatch(run, agent,
                                      {*source.instance, "retrieve",
                                       retrieveInput(query.text, query.top), key, source.timeout});
  if (!outcome.ok())
    return {.failure = fmt::format("{}: {}", source.name, shorten(outcome.text(), 1000))};
  std::vector<Hit> hits = readHits(outcome);
  hits.resize(std::min(hits.size(), static_cast<std::size_t>(query.top)));
  for (Hit& hit : hits) {
    hit.source = source.name;
    if (hit.text.size() > max_hit_bytes) {
      hit.text = fmt::format("{}\n[truncated: it had {} bytes]", cutUtf8(hit.text, max_hit_bytes),
                             hit.text.size());
    }
  }
  return {std::move(hits)};
}

/// Two hits are one if their text is the same but for letter case and white space.
std::string identityOf(const Hit& hit) {
  std::string text = toLower(hit.text);
  std::erase_if(text, [](char c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; });
  return text.empty() ? encodeText(hit) : text;
}

/// Reciprocal rank fusion, since the scores of different retrievers cannot be compared.
std::vector<Hit> mergeByRank(const std::vector<Answered>& lists, std::int64_t top) {
  constexpr double damping = 60;  // as in Cormack, Clarke and Büttcher, 2009
  struct Ranked {
    Hit hit;
    double score = 0;
    const Answered* last_list = nullptr;
  };
  std::vector<Ranked> merged;
  std::unordered_map<std::string, std::size_t> positions;
  for (const Answered& list : lists) {
    double rank = 0;
    for (const Hit& hit : list.hits) {
      std::string identity = identityOf(hit);
      // Within one source, the same words under another title are said of something else.
      if (const auto twin = positions.find(identity); twin != positions.end()) {
        const Hit& earlier = merged[twin->second].hit;
        if (earlier.source == hit.source && !equalsIgnoringCase(earlier.title, hit.title)) {
          identity.append("\n").append(hit.title);
        }
      }
      const auto [position, is_new] = positions.emplace(std::move(identity), merged.size());
      if (is_new) merged.push_back({hit});
      Ranked& ranked = merged[position->second];
      if (std::exchange(ranked.last_list, &list) != &list) ranked.score += 1 / (damping + ++rank);
    }
  }
  std::ranges::stable_sort(merged, std::greater(), &Ranked::score);

  std::vector<Hit> hits;
  for (Ranked& ranked : merged) {
    if (std::ssize(hits) == top) break;
    const bool unscored = ranked.hit.score == 0;
    if (lists.size() > 1 || unscored) ranked.hit.score = ranked.score;
    hits.push_back(std::move(ranked.hit));
  }
  return hits;
}

}  // namespace

std::string retrieveInput(std::string_view query, std::int64_t top) {
  return writeJson(JsonObject{{"query", query}, {"top", top}});
}

journal::Retrieval retrieve(Run& run, const agent::AgentPtr& agent, const std::string& key,
                            const Query& query) {
  std::vector<Answered> lists(query.sources.size());
  runTogether(lists.size(), [&](std::size_t index) {
    lists[index] = askSource(run, agent, key, *query.sources[index], query);
  });
  std::vector<std::string> failures;
  std::vector<std::string> exposed_by;
  for (std::size_t index = 0; const Answered& list : lists) {
    const agent::Tool& search = *query.sources[index++]->search;
    if (!search.isTrusted() && !(list.hits.empty() && list.failure.empty())) {
      exposed_by.push_back(sourceName(search.holder, search.owner));
    }
    if (list.failure.empty()) continue;
    logAt(LogLevel::warning, "{}", list.failure);
    failures.emplace_back(list.failure);
  }
  return {.hits = mergeByRank(lists, query.top),
          .failures = std::move(failures),
          .exposed_by = std::move(exposed_by)};
}

std::vector<Hit> readHits(const loader::Outcome& outcome) {
  const Json json = outcome.json();
  std::vector<Hit> hits;
  for (const Json& given : arrayField(json, "hits")) {
    hits.push_back(decodeJson<Hit>(given));
    if (const Json* id = findField(given, "id")) hits.back().id = toText(*id);  // perhaps a number
  }
  return hits;
}

std::string describeHits(std::span<const Hit> hits) {
  std::vector<std::string> passages;
  for (const Hit& hit : hits) {
    passages.push_back(fmt::format("[{}] {} ({})\n{}", passages.size() + 1, hit.title,
                                   hit.url.empty() ? hit.id : hit.url, hit.text));
  }
  return passages.empty() ? "Nothing was found. Try other words." : join(passages, "\n\n");
}

}  // namespace mortise::run
