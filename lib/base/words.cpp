#include "base/words.hpp"

#include <mortise/language.hpp>

namespace mortise {

std::vector<std::string> wordsOfName(std::string_view name) {
  std::string spaced;
  for (const char c : name) {
    if (isCapital(c) && !spaced.empty() && !isCapital(spaced.back())) spaced += ' ';
    spaced += c;
  }
  return words(spaced);
}

}  // namespace mortise
