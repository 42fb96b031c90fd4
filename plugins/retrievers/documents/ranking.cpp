#include "ranking.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>

#include <mortise/text.hpp>

namespace mortise::documents {
namespace {

// BM25's usual constants, k1 and b.
constexpr double saturation = 1.2;
constexpr double length_effect = 0.75;

constexpr double title_weight = 3;
constexpr double character_weight = 0.3;  // a pair of characters says more than either
constexpr double named_bonus = 0.5;       // of the weight of a title's terms, if the query has it

// A document that a good hit names moves this share of the way up to that hit's score.
constexpr double mention_share = 0.6;
constexpr std::size_t hits_followed = 3;
constexpr std::int64_t max_namesakes = 4;  // a title that more have names none of them

constexpr std::int64_t least_postings_read = 50'000;

// What a standard deviation of closeness in meaning is worth, in points of BM25.
constexpr double least_meaning_weight = 0.2;
constexpr double most_meaning_weight = 3;

struct QueryTerm {
  std::int64_t occurrences = 0;
  std::string text;
  double weight = 0;
};

/// One search. Scores are kept in the order of their passages, as postings come.
class WordSearch {
 public:
  WordSearch(Index& index, Analyser& analyser)
      : index_(index), analyser_(analyser), totals_(index.totals()) {}

  /// The rarest terms go first. The commonest take the most time and tell the least, so in a large
  /// index they are left out once about one posting for each passage has been read.
  void scoreTerms(std::string_view query) {
    std::int64_t allowed = std::max(least_postings_read, totals_.passages);
    for (const QueryTerm& term : termsOf(query)) {
      allowed -= term.occurrences;
      if (allowed < 0 && !scores_.empty()) break;
      scoreTerm(term);
    }
  }

  void favourNamedIn(std::string_view query) {
    for (const std::string& name : namesIn(query)) {
      double bonus = 0;
      for (const std::string_view term : split(name, ' ')) bonus += weights_[std::string(term)];
      if (bonus == 0) continue;
      for (const PassageId passage : bearersOf(name)) scoreOf(passage) += named_bonus * bonus;
    }
  }

  /// A question often needs a document that it does not name, but that its best hit does.
  void followMentions() {
    std::map<PassageId, double> raised;
    for (const Scored& leader : bestOf(scores_, hits_followed)) {
      const Hit hit = index_.hit(leader.passage).value_or(Hit());
      std::set<std::string> names = namesIn(hit.text);
      names.erase(analyser_.nameKey(hit.title.substr(0, hit.title.find(" > "))));
      for (const std::string& name : names) {
        for (const PassageId passage : bearersOf(name)) {
          const double own = scoreOf(passage);
          raised.try_emplace(passage, std::max(own, std::lerp(own, leader.score, mention_share)));
        }
      }
    }
    for (const auto& [passage, score] : raised) scoreOf(passage) = score;
  }

  const std::vector<Scored>& scores() const { return scores_; }

 private:
  std::vector<QueryTerm> termsOf(std::string_view query) {
    std::map<std::string, double> weights;
    for (const std::string& term : singleCharacters(query)) weights[term] = character_weight;
    for (const std::string& term : analyser_.keyStems(query)) weights[term] = 1;

    std::vector<QueryTerm> terms;
    for (const auto& [text, weight] : weights) {
      const std::int64_t count = index_.occurrences(text, totals_);
      if (count > 0) terms.push_back({count, text, weight});
    }
    std::ranges::stable_sort(terms, {}, &QueryTerm::occurrences);
    return terms;
  }

  void scoreTerm(const QueryTerm& term) {
    const std::vector<Posting> postings = index_.postings(term.text);
    const auto passages = static_cast<double>(totals_.passages);
    const double rarity = std::log((passages + 1) / (static_cast<double>(postings.size()) + 0.5));
    const double weight = weights_[term.text] = term.weight * rarity;
    const double usual_length = static_cast<double>(totals_.terms) / passages;

    std::vector<Scored> merged;
    merged.reserve(scores_.size() + postings.size());
    auto earlier = scores_.begin();
    for (const Posting& posting : postings) {
      while (earlier != scores_.end() && earlier->passage <= posting.passage) {
        merged.push_back(*earlier++);
      }
      if (merged.empty() || merged.back().passage != posting.passage) {
        merged.push_back({posting.passage});
      }
      const double count = posting.in_text + title_weight * posting.in_title;
      const double length = static_cast<double>(lengthOf(posting.passage)) / usual_length;
      const double damping = saturation * (1 - length_effect + length_effect * length);
      merged.back().score += weight * count * (saturation + 1) / (count + damping);
    }
    merged.insert(merged.end(), earlier, scores_.end());
    scores_ = std::move(merged);
  }

  /// The titles that `text` holds, as their keys.
  std::set<std::string> namesIn(std::string_view text) {
    const Terms stems = analyser_.stems(text);
    std::set<std::string> names;
    for (std::size_t first = 0; first < stems.size(); ++first) {
      std::string key;
      for (std::size_t last = first; last < stems.size(); ++last) {
        key += stems[last];
        const std::string nearest = index_.nameFrom(key);
        if (nearest == key) names.insert(key);
        key += ' ';
        if (!(nearest + ' ').starts_with(key)) break;
      }
    }
    return names;
  }

  std::vector<PassageId> bearersOf(const std::string& name) {
    std::vector<PassageId> bearers = index_.passagesNamed(name, max_namesakes + 1);
    if (std::ssize(bearers) > max_namesakes) bearers.clear();
    return bearers;
  }

  double& scoreOf(PassageId passage) {
    auto at = std::ranges::lower_bound(scores_, passage, {}, &Scored::passage);
    if (at == scores_.end() || at->passage != passage) at = scores_.insert(at, {passage});
    return at->score;
  }

  Index& index_;
  Analyser& analyser_;
  Totals totals_;
  std::vector<Scored> scores_;
  std::map<std::string, double> weights_;  // of the terms that were scored
};

/// Models differ in the range of their cosines, so each is measured against all the others.
class Spread {
 public:
  explicit Spread(const std::vector<Scored>& cosines) {
    const auto count = static_cast<double>(cosines.size());
    for (const Scored& cosine : cosines) mean_ += cosine.score / count;
    double variance = 0;
    for (const Scored& cosine : cosines) variance += std::pow(cosine.score - mean_, 2) / count;
    deviation_ = std::max(std::sqrt(variance), 1e-6);
  }

  double deviations(double cosine) const { return (cosine - mean_) / deviation_; }

 private:
  double mean_ = 0;
  double deviation_ = 0;
};

double cosineOf(PassageId passage, const std::vector<Scored>& cosines) {
  const auto at = std::ranges::lower_bound(cosines, passage, {}, &Scored::passage);
  return at != cosines.end() && at->passage == passage ? at->score : 0;
}

/// From 0 to 1. A model that cannot read the language gives cosines that are mere noise. One that
/// can puts the best hits by words near the query, or puts some passage nearer than chance would.
double graspOf(const Ranking& by_words, const std::vector<Scored>& cosines, const Spread& spread) {
  constexpr std::size_t hits_compared = 10;
  const auto leaders = std::span(by_words).first(std::min(by_words.size(), hits_compared));
  double agreement = 0;
  for (const Scored& leader : leaders) {
    agreement +=
        spread.deviations(cosineOf(leader.passage, cosines)) / static_cast<double>(leaders.size());
  }
  // The greatest of n normal values is seldom above this.
  const double by_chance = std::sqrt(2 * std::log(static_cast<double>(cosines.size()) + 1));
  const double lead =
      spread.deviations(std::ranges::max(cosines, {}, &Scored::score).score) / by_chance;
  return std::clamp(std::max(agreement - 1, (lead - 1.1) / 0.3), 0.0, 1.0);
}

}  // namespace

Ranking rankByWords(Index& index, Analyser& analyser, std::string_view query, std::size_t top) {
  WordSearch search(index, analyser);
  search.scoreTerms(query);
  search.favourNamedIn(query);
  search.followMentions();
  return bestOf(search.scores(), top);
}

Ranking fuse(const Ranking& by_words, const std::vector<Scored>& cosines, std::size_t top) {
  if (cosines.empty()) return bestOf(by_words, top);
  const Spread spread(cosines);
  const double weight =
      std::lerp(least_meaning_weight, most_meaning_weight, graspOf(by_words, cosines, spread));
  std::map<PassageId, double> scores;
  for (const auto& [passage, score] : by_words) scores[passage] = score;
  for (const auto& [passage, cosine] : bestOf(cosines, top)) {
    if (cosine > 0) scores.try_emplace(passage);
  }
  std::vector<Scored> fused;
  fused.reserve(scores.size());
  for (const auto& [passage, score] : scores) {
    const double cosine = cosineOf(passage, cosines);
    // The last term orders those that are no nearer than the average.
    fused.push_back(
        {passage, score + weight * std::max(spread.deviations(cosine), 0.0) + cosine / 1000});
  }
  return bestOf(fused, top);
}

Ranking bestOf(const std::vector<Scored>& scores, std::size_t top) {
  Ranking best(std::min(top, scores.size()));
  std::ranges::partial_sort_copy(scores, best, [](const Scored& left, const Scored& right) {
    return left.score != right.score ? left.score > right.score : left.passage < right.passage;
  });
  return best;
}

}  // namespace mortise::documents
