// Ranking a collection that fits in memory, for the host and the bundled plugins. A document is
// known by its position.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace mortise {

/// Scores short documents by BM25F, on the `terms` of language.hpp. A name such as getRoomTemp also
/// counts as its parts, and words that begin alike, such as "calculate" and "calculator", count as
/// half a match. Any number of threads may ask at once.
class TermIndex {
 public:
  /// Each document has the same fields, and a field's length is judged against its own kind.
  explicit TermIndex(const std::vector<std::vector<std::string>>& documents);

  /// One for each document; 0 if it has nothing in common with `query`.
  std::vector<double> scores(std::string_view query) const;

 private:
  struct Posting {
    std::size_t document = 0;
    double count = 0;  // in all fields, each corrected for its length
  };

  std::size_t size_;
  std::unordered_map<std::string, std::vector<Posting>> postings_;
};

/// The positions of up to `top` scores above 0, the best first, and the earlier of equals.
std::vector<std::size_t> bestPositions(const std::vector<double>& scores, std::size_t top);

/// Joins two scorings of the same documents by their ranks, so their scales need not agree.
std::vector<double> fuseScores(const std::vector<double>& left, const std::vector<double>& right);

}  // namespace mortise
