#include <algorithm>
#include <array>
#include <utility>

#include <mortise/language.hpp>
#include <mortise/text.hpp>

namespace mortise {
namespace {

enum class Script { none, spaced, unspaced };

struct Block {
  char32_t first;
  char32_t last;
  Script script;
};

/// In order. Whatever lies between these is taken for a letter.
constexpr auto blocks = std::to_array<Block>({
    {0x80, 0xBF, Script::none},  // Latin-1's punctuation
    {0xD7, 0xD7, Script::none},           {0xF7, 0xF7, Script::none},
    {0x60C, 0x61F, Script::none},      // Arabic punctuation
    {0x964, 0x965, Script::none},      // the danda
    {0xE00, 0xEFF, Script::unspaced},  // Thai and Lao
    {0x2000, 0x2BFF, Script::none},    // punctuation and symbols
    {0x2E00, 0x3004, Script::none},    // more, and those of Chinese
    {0x3005, 0x3007, Script::unspaced},   {0x3008, 0x3040, Script::none},
    {0x3041, 0x30FA, Script::unspaced},                                        // kana
    {0x30FB, 0x30FB, Script::none},       {0x30FC, 0x9FFF, Script::unspaced},  // ideographs
    {0xAC00, 0xD7FF, Script::unspaced},  // Hangul, whose particles are joined to their words
    {0xE000, 0xF8FF, Script::none},      // private use
    {0xF900, 0xFAFF, Script::unspaced},   {0xFE00, 0xFE6F, Script::none},
    {0xFEFF, 0xFF65, Script::none},       {0xFF66, 0xFF9F, Script::unspaced},  // narrow kana
    {0xFFE0, 0xFFFF, Script::none},       {0x1F000, 0x1FFFF, Script::none},    // emoji
    {0x20000, 0x3FFFF, Script::unspaced},
});

constexpr auto stop_words = std::to_array<std::string_view>(
    {"a",     "about", "also",  "am",    "an",    "and",  "any",  "are",    "as",    "at",
     "be",    "been",  "being", "both",  "but",   "by",   "can",  "could",  "did",   "do",
     "does",  "for",   "from",  "had",   "has",   "have", "he",   "her",    "here",  "hers",
     "him",   "his",   "how",   "i",     "if",    "in",   "into", "is",     "it",    "its",
     "me",    "my",    "of",    "on",    "or",    "our",  "she",  "should", "so",    "some",
     "such",  "than",  "that",  "the",   "their", "them", "then", "there",  "these", "they",
     "this",  "those", "to",    "was",   "we",    "were", "what", "when",   "where", "which",
     "while", "who",   "whom",  "whose", "why",   "will", "with", "would",  "you",   "your"});
static_assert(std::ranges::is_sorted(stop_words));

Script scriptOf(char32_t code) {
  if (code < 0x80) {
    const bool in_word = (code >= 'a' && code <= 'z') || (code >= '0' && code <= '9');
    return in_word ? Script::spaced : Script::none;
  }
  const auto* block = std::ranges::lower_bound(blocks, code, {}, &Block::last);
  return block != blocks.end() && block->first <= code ? block->script : Script::spaced;
}

/// Lowers Latin, Greek and Cyrillic capitals, and narrows the wide forms of ASCII.
char32_t plainForm(char32_t code) {
  const auto within = [&](char32_t first, char32_t last) { return code >= first && code <= last; };
  if (within(U'！', U'～')) code -= U'！' - U'!';
  if (code < 0x80) return within('A', 'Z') ? code + 0x20 : code;
  if (within(U'À', U'Ö') || within(U'Ø', U'Þ') || within(U'Α', U'Ω') || within(U'А', U'Я')) {
    return code + 0x20;
  }
  if (within(U'Ѐ', U'Џ')) return code + 0x50;
  if (within(U'Ā', U'ķ') || within(U'Ŋ', U'ŷ')) return code | 1U;
  if (within(U'Ĺ', U'ň') || within(U'Ź', U'ž')) return code + code % 2;
  return code == U'’' ? U'\'' : code;
}

/// Gathers words from characters.
class WordCutter {
 public:
  void add(char32_t code) {
    const Script script = scriptOf(code);
    if (code == '\'' && script_ == Script::spaced && !word_.ends_with('\'')) {
      word_ += '\'';
      return;
    }
    if (script != script_) endWord();
    script_ = script;
    if (script == Script::none) return;

    const std::size_t previous = word_.size();
    appendCharacter(word_, code);
    if (script == Script::unspaced && previous > 0) {
      words_.push_back(word_);
      word_.erase(0, previous);
      paired_ = true;
    }
  }

  std::vector<std::string> finish() {
    endWord();
    return std::move(words_);
  }

 private:
  /// An apostrophe parts words, as in "l'eau", and the English endings after one are dropped.
  void endWord() {
    constexpr auto endings =
        std::to_array<std::string_view>({"d", "ll", "m", "re", "s", "t", "ve"});
    if (word_.find('\'') != std::string::npos) {
      for (const std::string_view part : split(word_, '\'')) {
        const bool ending =
            part.data() != word_.data() && std::ranges::find(endings, part) != endings.end();
        if (!part.empty() && !ending) words_.emplace_back(part);
      }
    } else if (!word_.empty() && !paired_) {
      words_.push_back(word_);
    }
    word_.clear();
    paired_ = false;
  }

  std::vector<std::string> words_;
  std::string word_;
  Script script_ = Script::none;
  bool paired_ = false;  // whether word_ is only the second of a pair that was already given
};

void foldEnding(std::string& word) {
  constexpr std::size_t shortest_stem = 3;
  const auto drop = [&](std::string_view ending) {
    if (!word.ends_with(ending) || word.size() < shortest_stem + ending.size()) return false;
    word.resize(word.size() - ending.size());
    return true;
  };
  if (word.back() < 'a' || word.back() > 'z') return;
  if (!word.ends_with("ss") && !word.ends_with("us")) drop("s");
  if (drop("ing") || (!word.ends_with("eed") && drop("ed"))) {
    const bool doubled = word.back() == word[word.size() - 2];
    if (doubled && std::string_view("bgmnprt").find(word.back()) != std::string_view::npos) {
      word.pop_back();
    }
  } else {
    drop("e");
  }
  if (drop("i")) word += 'y';
}

}  // namespace

std::string foldCase(std::string_view text) {
  std::string folded;
  while (!text.empty()) {
    const Character character = firstCharacter(text);
    appendCharacter(folded, plainForm(character.code));
    text.remove_prefix(character.size);
  }
  return folded;
}

std::vector<std::string> words(std::string_view text) {
  WordCutter cutter;
  while (!text.empty()) {
    const Character character = firstCharacter(text);
    cutter.add(plainForm(character.code));
    text.remove_prefix(character.size);
  }
  return cutter.finish();
}

bool isStopWord(std::string_view word) {
  return std::ranges::binary_search(stop_words, word);
}

std::vector<std::string> terms(std::string_view text) {
  std::vector<std::string> found = words(text);
  std::erase_if(found, isStopWord);
  std::ranges::for_each(found, foldEnding);
  return found;
}

}  // namespace mortise
