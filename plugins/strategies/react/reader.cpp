#include "reader.hpp"

#include <algorithm>

#include <mortise/describe.hpp>

namespace {

constexpr std::size_t opening_bytes = 1000;
constexpr std::size_t max_sentence_bytes = 2000;

}  // namespace

std::string Reader::search(const std::string& query, const std::string& focus) {
  const mortise::Retrieval found = episode_.run.retrieve({.query = query});
  document_.reset();
  word_.clear();
  if (found.hits.empty()) {
    return episode_.prompts.fill("nothing_found",
                                 {{"failures", mortise::join(found.failures, "; ")}});
  }

  const mortise::Hit& best = found.hits.front();
  std::vector<std::string> parts;
  std::vector<std::string> others;
  for (const mortise::Hit& hit : found.hits) {
    if (hit.source == best.source && hit.id == best.id) {
      parts.push_back(hit.text);
    } else if (!hit.title.empty() && std::ranges::count(others, hit.title) == 0) {
      others.push_back(hit.title);
    }
  }
  document_ = mortise::join(parts, "\n\n");
  const std::string text = episode_.options.condense
                               ? episode_.condensed(*document_, focus)
                               : mortise::markedExcerpt(*document_, "", opening_bytes);
  return episode_.prompts.fill(
      "opened", {{"title", best.title}, {"text", text}, {"others", mortise::join(others, "; ")}});
}

std::string Reader::lookup(const std::string& word) {
  if (!document_) return episode_.prompts.fill("nothing_open");
  const std::string wanted = mortise::foldCase(word);
  if (std::exchange(word_, wanted) != wanted) shown_ = 0;

  std::vector<std::string_view> matches = mortise::sentences(*document_);
  std::erase_if(matches, [&](std::string_view sentence) {
    return mortise::foldCase(sentence).find(wanted) == std::string::npos;
  });
  if (shown_ >= matches.size()) return episode_.prompts.fill("no_more", {{"word", word}});
  const std::string sentence = mortise::shorten(matches[shown_++], max_sentence_bytes);
  return "(" + std::to_string(shown_) + " of " + std::to_string(matches.size()) + ") " + sentence;
}
