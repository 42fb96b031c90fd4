// What well-known programs make of their arguments. No list of them can be complete.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mortise::manifest {

struct CommandWord {
  std::string text;   ///< if it is `free`, as the manifest has it
  bool free = false;  ///< whether it holds text that a model may choose at will
};

/// The index of the first free word that would be taken for a program or for part of a script.
std::optional<std::size_t> firstRunAsCode(std::span<const CommandWord> words);

/// The program's name, if it is given a free word and is one, such as psql or jq, whose arguments
/// may be either code or data. Otherwise it is empty.
std::string_view programThatMayRunCode(std::span<const CommandWord> words);

/// After `--`, or after the script of `sh -c` or `python3 -c`, a program takes no more options.
bool endsOptions(const std::vector<std::string>& before);

}  // namespace mortise::manifest
