#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

#include <mortise/detail/ranking.hpp>
#include <mortise/language.hpp>
#include <mortise/text.hpp>

namespace mortise {
namespace {

struct ScoredSentence {
  std::string_view text;
  std::set<std::string> shared;  ///< the query's terms that it has
  double score = 0;
};

/// A term counts for more the fewer sentences have it.
std::vector<ScoredSentence> scoreSentences(std::string_view text, std::string_view query) {
  std::map<std::string, double> holders;
  for (const std::string& term : terms(query)) holders[term] = 0;

  std::vector<ScoredSentence> scored;
  for (const std::string_view sentence : sentences(text)) {
    std::set<std::string>& shared = scored.emplace_back(ScoredSentence{sentence}).shared;
    for (const std::string& term : terms(sentence)) {
      if (holders.contains(term) && shared.insert(term).second) ++holders[term];
    }
  }
  const auto count = static_cast<double>(scored.size());
  for (ScoredSentence& sentence : scored) {
    for (const auto& term : sentence.shared) sentence.score += std::log1p(count / holders[term]);
  }
  return scored;
}

}  // namespace

std::vector<std::string_view> matchingSentences(std::string_view text, std::string_view query) {
  std::vector<std::string_view> matching;
  for (const ScoredSentence& sentence : scoreSentences(text, query)) {
    if (!sentence.shared.empty()) matching.push_back(sentence.text);
  }
  return matching;
}

std::string relevantSentences(std::string_view text, std::string_view query,
                              std::size_t max_bytes) {
  text = trim(text);
  if (text.size() <= max_bytes) return std::string(text);

  std::vector<ScoredSentence> scored = scoreSentences(text, query);
  std::ranges::stable_sort(scored, std::greater(), &ScoredSentence::score);
  const ScoredSentence& best = scored.front();
  if (best.text.size() > max_bytes) return std::string(cutUtf8(best.text, max_bytes));

  std::vector<std::string_view> chosen;
  std::size_t used = 0;
  for (const ScoredSentence& sentence : scored) {
    const bool fits = used + sentence.text.size() <= max_bytes;
    if (sentence.score == 0 && (best.score > 0 || !fits)) break;
    if (!fits) continue;
    chosen.push_back(sentence.text);
    used += sentence.text.size() + 1;
  }
  std::ranges::sort(chosen, {}, [](std::string_view sentence) { return sentence.data(); });
  return join({chosen.begin(), chosen.end()}, " ");
}

}  // namespace mortise
