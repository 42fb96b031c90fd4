#pragma once

#include <string_view>
#include <vector>

#include "analyser.hpp"
#include "index.hpp"

namespace mortise::documents {

struct Scored {
  PassageId passage = 0;
  double score = 0;
};

/// The best first.
using Ranking = std::vector<Scored>;

/// BM25, with more weight for titles, and for the documents that the query or its best hits name.
Ranking rankByWords(Index& index, Analyser& analyser, std::string_view query, std::size_t top);

/// Reciprocal rank fusion, in which words win a tie. Every score must be above 0.
Ranking fuse(const Ranking& by_words, const Ranking& by_meaning, std::size_t top);

/// The `top` of `scores`. Of equals, the one that was indexed first leads.
Ranking bestOf(const std::vector<Scored>& scores, std::size_t top);

}  // namespace mortise::documents
