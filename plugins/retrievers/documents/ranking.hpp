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

/// Adds to each passage's score by words what its meaning earns, which is next to nothing if the
/// model shows no grasp of this query. `cosines` are of all passages, in the order of their ids.
Ranking fuse(const Ranking& by_words, const std::vector<Scored>& cosines, std::size_t top);

/// The `top` of `scores`. Of equals, the one that was indexed first leads.
Ranking bestOf(const std::vector<Scored>& scores, std::size_t top);

}  // namespace mortise::documents
