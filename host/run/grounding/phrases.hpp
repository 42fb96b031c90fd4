// Finding a phrase in the texts of a run. A folded text is one that mortise::foldCase gave.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace mortise::run {

/// Whether `phrase` stands in `folded`, and not as a part of a word, an address or a code.
bool holdsWhole(std::string_view folded, std::string_view phrase);

/// Narrows a search down to the few texts that may hold a phrase, so that a step of a long run does
/// not read all that came before it.
class WordIndex {
 public:
  /// Texts must be added in the order of their numbers.
  void add(std::size_t number, std::string_view folded);

  /// The numbers of the texts that have the phrase's rarest word. Valid until the next `add`.
  std::span<const std::size_t> candidates(std::string_view folded_phrase) const;

 private:
  std::vector<std::size_t> all_;
  std::unordered_map<std::string, std::vector<std::size_t>> by_word_;
};

}  // namespace mortise::run
