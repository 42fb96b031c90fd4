// Running a recipe. Both functions throw an Error, before anything has run, if a value cannot be
// put in its placeholder.
#pragma once

#include "base/system/process.hpp"
#include "loader/outcome.hpp"
#include "loader/recipe/values.hpp"
#include "manifest/agent_manifest.hpp"

namespace mortise::loader {

/// The limit on a program's output or a response's body.
inline constexpr std::size_t max_recipe_bytes = 16 * mebibyte;

/// `options` has everything but the command line, which comes from the tool.
Outcome runCommand(const manifest::ToolDeclaration& tool, const Values& values,
                   ProcessOptions options, const manifest::Sandbox& sandbox,
                   const Cancellation& cancellation);

Outcome runRequest(const manifest::HttpTemplate& http, const Values& values, bool safe_to_repeat,
                   const Cancellation& cancellation);

}  // namespace mortise::loader
