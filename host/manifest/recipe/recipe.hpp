// A recipe is a tool's `command` or `http`: a template that implements it with no library.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "manifest/plugin_manifest.hpp"
#include "manifest/recipe/programs.hpp"

namespace mortise::manifest {

class Table;

inline constexpr std::string_view config_prefix = "config.";
inline constexpr std::string_view env_prefix = "env.";

bool hasRecipe(const ToolDeclaration& tool);

/// The names of the placeholders in `text`, or in all the strings of a recipe.
std::vector<std::string> placeholdersIn(std::string_view text);
std::vector<std::string> placeholdersOf(const ToolDeclaration& tool);

/// Whether a placeholder stands for something that a model or a caller chooses: an argument of the
/// call, or a value of the run. Both are encoded for their place, and neither may choose a host.
bool isArgument(std::string_view placeholder);

/// Whether it is `scope`, `context.NAME` or `idempotency_key`.
bool isRunValue(std::string_view placeholder);

/// The words of a `command` as they are written, for a tool with these `parameters`.
std::vector<CommandWord> wordsOf(const std::vector<std::string>& command,
                                 const types::Type& parameters);

/// Whether an argument comes before the end of the URL's host and port.
bool argumentReachesHost(const std::string& url);

/// Reads the recipe of `tool`, if it has one, and refuses any in which an argument could become
/// code or choose the program or the host. `config` is the type of the plugin's settings.
void readRecipe(const Table& table, const types::Type& config, ToolDeclaration& tool);

}  // namespace mortise::manifest
