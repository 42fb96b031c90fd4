// Search by meaning, with the vectors of the agent's `embeddings` model.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "index.hpp"
#include "ranking.hpp"

namespace mortise::documents {

/// The embeddings model did not answer. The message is the host's reason.
class EmbedderAway : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Meaning {
  std::string model;                ///< its name and the vectors' length; others do not compare
  std::vector<std::int8_t> vector;  ///< only its direction counts, so a byte a number is enough
};

/// Gives nothing if the agent has no such model. Throws EmbedderAway.
std::optional<Meaning> meaningOf(const std::string& text, const Context& context);

/// Gives vectors of `model` to the passages that lack them. Returns false if `effort` was spent
/// first. Throws EmbedderAway.
bool embedPassages(Index& index, const std::string& model, const Effort& effort);

/// Of every passage, in the order of their ids.
std::vector<Scored> cosinesTo(Index& index, const Meaning& query);

}  // namespace mortise::documents
