#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include <mortise/detail/ranking.hpp>
#include <mortise/language.hpp>
#include <mortise/text.hpp>

namespace mortise {
namespace {

// BM25's usual constants, k1 and b.
constexpr double saturation = 1.2;
constexpr double length_effect = 0.75;

constexpr std::size_t root_letters = 5;

bool isLower(char c) {
  return c >= 'a' && c <= 'z';
}

bool isUpper(char c) {
  return c >= 'A' && c <= 'Z';
}

bool isDigit(char c) {
  return c >= '0' && c <= '9';
}

/// Whether a new part of a name begins at `at`, as it does twice in parseHTTPReply and once in
/// top10.
bool beginsPart(std::string_view name, std::size_t at) {
  const char before = name[at - 1];
  if (isDigit(name[at])) return !isDigit(before);
  if (!isUpper(name[at])) return false;
  return !isUpper(before) ||
         (at + 2 < name.size() && isLower(name[at + 1]) && isLower(name[at + 2]));
}

/// `text`, and then the parts of each name in it.
std::string withPartsOfNames(std::string_view text) {
  const auto in_name = [](char c) { return isLower(c) || isUpper(c) || isDigit(c); };
  std::string all(text);
  while (!text.empty()) {
    const std::string_view name(text.begin(), std::ranges::find_if_not(text, in_name));
    std::size_t start = 0;
    for (std::size_t at = 1; at < name.size(); ++at) {
      if (!beginsPart(name, at)) continue;
      (all += ' ').append(name.substr(start, at - start));
      start = at;
    }
    if (start > 0) (all += ' ').append(name.substr(start));
    text.remove_prefix(std::min(name.size() + 1, text.size()));
  }
  return all;
}

/// Each term, and each word's first letters as one more.
std::vector<std::string> indexTerms(std::string_view text) {
  std::vector<std::string> all = terms(withPartsOfNames(text));
  for (std::size_t index = 0, count = all.size(); index < count; ++index) {
    const std::string& term = all[index];
    if (std::ranges::none_of(term, isDigit)) {
      all.push_back(std::ranges::all_of(term, isLower) ? term.substr(0, root_letters) + '*'
                                                       : term + '*');
    }
  }
  return all;
}

/// Of each field, in bytes; at least 1.
std::vector<double> usualLengths(const std::vector<std::vector<std::string>>& documents) {
  std::vector<double> lengths(documents.empty() ? 0 : documents.front().size());
  for (std::size_t field = 0; field < lengths.size(); ++field) {
    for (const auto& fields : documents)
      lengths[field] += static_cast<double>(fields[field].size());
    lengths[field] = std::max(lengths[field] / static_cast<double>(documents.size()), 1.0);
  }
  return lengths;
}

}  // namespace

TermIndex::TermIndex(const std::vector<std::vector<std::string>>& documents)
    : size_(documents.size()) {
  const std::vector<double> usual_lengths = usualLengths(documents);

  // Most words come many times, and each is taken apart once.
  std::unordered_map<std::string_view, std::vector<std::vector<Posting>*>> lists_by_word;
  const auto add = [&](std::string_view word, std::size_t document, double count) {
    const auto [known, is_new] = lists_by_word.try_emplace(word);
    if (is_new) {
      for (const std::string& term : indexTerms(word)) known->second.push_back(&postings_[term]);
    }
    for (std::vector<Posting>* list : known->second) {
      if (list->empty() || list->back().document != document) list->push_back({document});
      list->back().count += count;
    }
  };
  for (std::size_t document = 0; document < size_; ++document) {
    for (std::size_t field = 0; field < usual_lengths.size(); ++field) {
      const std::string& text = documents[document][field];
      const double length = static_cast<double>(text.size()) / usual_lengths[field];
      const double count = 1 / (1 - length_effect + length_effect * length);
      for (const std::string_view word : split(text, ' ')) add(word, document, count);
    }
  }
}

std::vector<double> TermIndex::scores(std::string_view query) const {
  std::vector<double> scores(size_);
  const std::vector<std::string> asked = indexTerms(query);
  for (const std::string& term : std::set(asked.begin(), asked.end())) {
    const auto found = postings_.find(term);
    if (found == postings_.end()) continue;
    const auto holders = static_cast<double>(found->second.size());
    const double rarity = std::log((static_cast<double>(size_) + 1) / (holders + 0.5));
    for (const auto& [document, count] : found->second) {
      scores[document] += rarity * count / (count + saturation);
    }
  }
  return scores;
}

std::vector<std::size_t> bestPositions(const std::vector<double>& scores, std::size_t top) {
  std::vector<std::size_t> best;
  for (std::size_t position = 0; position < scores.size(); ++position) {
    if (scores[position] > 0) best.push_back(position);
  }
  std::ranges::stable_sort(best, std::greater(), [&](std::size_t at) { return scores[at]; });
  best.resize(std::min(best.size(), top));
  return best;
}

std::vector<double> fuseScores(const std::vector<double>& left, const std::vector<double>& right) {
  // The usual 60 suits many rankings. With two, it would put any document that is middling in both
  // above the best of either, such as the only one that has a part's number.
  constexpr double damping = 5;
  std::vector<double> fused(left.size());
  for (const std::vector<double>* scores : {&left, &right}) {
    double rank = scores == &left ? 0 : 0.5;  // the left wins a tie
    for (const std::size_t position : bestPositions(*scores, scores->size())) {
      fused[position] += 1 / (damping + ++rank);
    }
  }
  return fused;
}

}  // namespace mortise
