#include "run/grounding/phrases.hpp"

#include <mortise/text.hpp>

#include "base/numerals.hpp"

namespace mortise::run {
namespace {

/// Whether the byte at `at` is of a digit, or of a letter in a script that has spaces between
/// words. UTF-8 writes those letters in one or two bytes.
bool inSpacedWord(std::string_view folded, std::size_t at) {
  const auto byte = [&](std::size_t index) {
    return index < folded.size() ? static_cast<unsigned char>(folded[index]) : 0;
  };
  const auto leads_letter = [&](std::size_t index) {
    return byte(index) >= 0xC3 && byte(index) <= 0xDF;
  };
  return digitAt(folded, at) || (byte(at) >= 'a' && byte(at) <= 'z') || leads_letter(at) ||
         leads_letter(at - 1);
}

/// In a script that has no spaces, each character counts as a word.
void forEachWord(std::string_view folded, const auto& visit) {
  for (std::size_t start = 0, end = 0; start < folded.size(); start = end) {
    while (inSpacedWord(folded, end)) ++end;
    const bool is_spaced = end > start;
    if (!is_spaced) end += firstCharacter(folded.substr(start)).size;
    if (is_spaced || end - start > 1) visit(std::string(folded.substr(start, end - start)));
  }
}

}  // namespace

bool holdsWhole(std::string_view folded, std::string_view phrase) {
  const auto goes_on = [&](std::size_t next, std::size_t beyond) {
    const bool joins = next < folded.size() &&
                       std::string_view(".@_-+").find(folded[next]) != std::string_view::npos;
    return inSpacedWord(folded, joins ? beyond : next);
  };
  const bool spaced_start = inSpacedWord(phrase, 0);
  const bool spaced_end = inSpacedWord(phrase, phrase.size() - 1);
  for (std::size_t at = 0; (at = folded.find(phrase, at)) != std::string_view::npos; ++at) {
    const std::size_t end = at + phrase.size();
    if (!(spaced_start && goes_on(at - 1, at - 2)) && !(spaced_end && goes_on(end, end + 1))) {
      return true;
    }
  }
  return false;
}

void WordIndex::add(std::size_t number, std::string_view folded) {
  all_.push_back(number);
  forEachWord(folded, [&](std::string word) {
    std::vector<std::size_t>& texts = by_word_[std::move(word)];
    if (texts.empty() || texts.back() != number) texts.push_back(number);
  });
}

std::span<const std::size_t> WordIndex::candidates(std::string_view folded_phrase) const {
  std::span<const std::size_t> fewest = all_;
  forEachWord(folded_phrase, [&](const std::string& word) {
    const auto found = by_word_.find(word);
    if (found == by_word_.end()) {
      fewest = {};
    } else if (found->second.size() < fewest.size()) {
      fewest = found->second;
    }
  });
  return fewest;
}

}  // namespace mortise::run
