// Markers in a model's text, such as "Follow up:", read as models really write them.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace mortise {

/// The spellings of one marker, with no colon: {"follow up", "追问"}. Each is read in any letter
/// case, with hyphens for its spaces, in bold, in a list or a heading, with a number after it, and
/// with either width of colon.
struct Marker {
  enum class Kind {
    label,   ///< it starts a line or a sentence, and ends with a colon
    phrase,  ///< it may stand anywhere, and needs no colon
    line,    ///< a label that counts only where it starts a line
  };

  std::vector<std::string_view> spellings;  ///< where one starts with another, the longer is first
  Kind kind = Kind::label;
};

struct Section {
  const Marker* marker = nullptr;  ///< null for what comes before the first
  std::string text;                ///< up to the next marker, less any emphasis around it
  std::string_view rest;           ///< all of the reply after the marker, as a view into it

  bool is(const Marker& other) const { return marker == &other; }

  /// The first line of the text, less any emphasis around it.
  std::string line() const;
};

/// Splits a reply, from which the host has already dropped any <think> block, at each of the
/// markers. The first section always is what came before any marker, and may be empty.
std::vector<Section> readSections(std::string_view reply,
                                  std::initializer_list<const Marker*> markers);

/// A reply that reasons first and answers last.
struct Chain {
  std::string reasoning;
  std::string answer;
  bool concluded = false;  ///< if not, the whole reply is the answer
};

/// Splits a reply at its last "So the answer is", or at words to that effect.
Chain readChain(const std::string& reply);

/// Stop sequences that end a reply where it starts a line with a label, in its usual forms.
/// Servers take at most four, and match them exactly, so the reply must still be read with care.
std::vector<std::string> stopsBefore(std::string_view label);

/// What is left of an answer or a question without letter case, spaces and final punctuation. Two
/// are the same if this is.
std::string comparable(std::string_view text);

}  // namespace mortise
