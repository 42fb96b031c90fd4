#pragma once

#include <string_view>

#include <mortise/json.hpp>

namespace mortise {

/// The first document of `text` as JSON, by the core schema of YAML 1.2: `no` and `2024-01-01` are
/// strings. Aliases and `<<` are expanded. Throws an Error of kind `usage` that names the line.
Json parseYaml(std::string_view text);

}  // namespace mortise
