// Following a recipe. Both throw an Error, before anything has run, if a value cannot be placed.
#pragma once

#include "base/system/process.hpp"
#include "loader/outcome.hpp"
#include "loader/recipe/values.hpp"
#include "manifest/agent_manifest.hpp"

namespace mortise::loader {

/// Of a program's output or a response's body.
inline constexpr std::size_t max_recipe_bytes = 16 * mebibyte;

/// `surroundings` has all but the command.
Outcome runCommand(const manifest::ToolDeclaration& tool, const Values& values,
                   ProcessOptions surroundings, const manifest::Sandbox& sandbox,
                   const Cancellation& cancellation);

Outcome runRequest(const manifest::HttpTemplate& http, const Values& values, bool safe_to_repeat,
                   const Cancellation& cancellation);

}  // namespace mortise::loader
