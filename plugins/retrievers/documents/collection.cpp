#include "collection.hpp"

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "ranking.hpp"
#include "update.hpp"

namespace mortise::documents {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_query_bytes = 2000;
constexpr std::size_t least_fused = 50;  // how far down each ranking fusion looks

// What a search spends on catching up, as shares of the time that it has left.
constexpr double share_for_files = 0.8;
constexpr double share_for_vectors = 0.5;
constexpr auto longest_for_vectors = 10s;
constexpr auto embedder_rest = 30s;

// Few entries are looked at before every search. More get a twentieth of the time at most.
constexpr std::size_t few_entries = 200;
constexpr int rest_per_look = 20;

constexpr std::string_view unfinished =
    "the index is not yet complete; each search adds to it, and `mortise index` finishes it";

}  // namespace

Collection::Collection(const std::filesystem::path& index_file, const Settings& settings)
    : index_(index_file), analyser_(settings.language), settings_(settings) {}

std::vector<Hit> Collection::search(const std::vector<Root>& roots, const Query& query,
                                    const Context& context) {
  const bool complete =
      Clock::now() < next_refresh_ || refresh(roots, Effort(context, share_for_files)).complete;
  const std::string text(cutUtf8(trim(query.text), max_query_bytes));
  const auto meaning = complete && !text.empty() ? prepareMeaning(text, context) : std::nullopt;
  std::vector<Hit> hits = findHits(text, meaning, query.top);
  if (!complete && hits.empty()) throw ToolError(fmt::format("nothing so far: {}", unfinished));
  if (!complete) context.log(Severity::warning, unfinished);
  return hits;
}

std::string Collection::build(const std::vector<Root>& roots, const Context& context) {
  const Effort effort(context, 1);
  const Refreshed refreshed = refresh(roots, effort, Retry::yes);
  if (!refreshed.complete) throw ToolError(std::string(unfinished));
  std::string summary = fmt::format("files: {}, changed: {}, passages: {}", refreshed.files,
                                    refreshed.changed, index_.totals().passages);
  try {
    const auto sample = meaningOf("sample", context);
    if (!sample) return summary;
    if (!embedPassages(index_, sample->model, effort)) throw ToolError(std::string(unfinished));
    return fmt::format("{}, vectors: {}", summary, sample->model);
  } catch (const EmbedderAway& error) {
    throw ToolError(
        fmt::format("the words are indexed, but the embeddings model failed: {}", error.what()));
  }
}

void Collection::discard(const Context& context) {
  const Index::WriteLock lock = lockOrThrow(Effort(context, share_for_files));
  index_.reset();
  next_refresh_ = {};
}

Collection::Refreshed Collection::refresh(const std::vector<Root>& roots, const Effort& effort,
                                          Retry retry) {
  if (!index_.isOfThisFormat()) {
    const Index::WriteLock lock = lockOrThrow(effort);
    if (!index_.isOfThisFormat()) index_.reset();
  }
  const Clock::time_point began = Clock::now();
  Listing listing = listFiles(roots, effort);
  Changes changes = findChanges(index_, listing, retry);
  const Clock::duration look = Clock::now() - began;

  Refreshed refreshed;
  if (!changes.none()) {
    const Index::WriteLock lock = index_.lock(effort);
    if (!lock) return {.complete = false};
    listing = listFiles(roots, effort);  // whoever had the lock may have seen newer files
    changes = findChanges(index_, listing, retry);
    refreshed.changed = changes.stale.size() + changes.gone.size();
    refreshed.complete = applyChanges(index_, analyser_, settings_, listing, changes, effort);
    changes = findChanges(index_, listing);
  }
  effort.checkCancelled();
  warnOnce(listing.warnings, effort.context());
  warnOnce(changes.warnings, effort.context());
  if (refreshed.complete && listing.entries > few_entries) {
    next_refresh_ = Clock::now() + rest_per_look * look;
  }
  refreshed.files = listing.files.size();
  return refreshed;
}

Index::WriteLock Collection::lockOrThrow(const Effort& effort) {
  Index::WriteLock lock = index_.lock(effort);
  if (!lock) throw ToolError("another process is building the index; try again later");
  return lock;
}

/// Gives nothing unless every passage has a vector, since the rest would be ranked unfairly.
std::optional<Meaning> Collection::prepareMeaning(const std::string& query,
                                                  const Context& context) {
  if (Clock::now() < next_embedding_) return std::nullopt;
  std::string reason(unfinished);
  try {
    auto meaning = meaningOf(query, context);
    if (!meaning) return std::nullopt;
    const Effort effort(context, share_for_vectors, longest_for_vectors);
    if (embedPassages(index_, meaning->model, effort)) return meaning;
  } catch (const EmbedderAway& error) {
    next_embedding_ = Clock::now() + embedder_rest;
    reason = fmt::format("the embeddings model failed: {}", error.what());
  }
  context.log(Severity::warning, "searching by words alone: " + reason);
  return std::nullopt;
}

std::vector<Hit> Collection::findHits(const std::string& query,
                                      const std::optional<Meaning>& meaning, std::size_t top) {
  const sqlite::Transaction snapshot(index_.database(), sqlite::Transaction::Access::read);
  const std::size_t depth = meaning ? std::max(top, least_fused) : top;
  Ranking ranking = rankByWords(index_, analyser_, query, depth);
  if (meaning) ranking = fuse(ranking, cosinesTo(index_, *meaning), top);

  std::vector<Hit> hits;
  for (const Scored& scored : ranking) {
    auto hit = index_.hit(scored.passage);
    if (!hit) continue;
    hit->score = scored.score;
    hits.push_back(std::move(*hit));
  }
  return hits;
}

void Collection::warnOnce(const std::vector<std::string>& warnings, const Context& context) {
  for (const std::string& warning : warnings) {
    if (warned_.insert(warning).second) context.log(Severity::warning, warning);
  }
}

}  // namespace mortise::documents
