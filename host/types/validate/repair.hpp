// Reading a value that a model wrote. It is repaired only where it has one possible meaning.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "types/validate/validate.hpp"

namespace mortise::types {

enum class Repair { off, on };

struct Reading {
  Json value;                        ///< null if the text was not JSON; defaults are not filled in
  std::vector<std::string> repairs;  ///< a few words on each, for the journal
  Faults faults;                     ///< what is still wrong, broken JSON included
};

/// Parses, repairs and validates. A text that is valid as it stands is never changed.
Reading readValue(const Type& type, std::string_view text, Repair repair);

/// Parses JSON that may have a code fence, trailing commas, single quotes, Python's constants or
/// raw line breaks in a string, and adds a note to `repairs` for each. Throws JsonError.
Json parseLooseJson(std::string_view text, std::vector<std::string>& repairs);

}  // namespace mortise::types
