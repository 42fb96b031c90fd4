// The placeholder `${context.KEY}`, which a manifest leaves for each run to fill.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace mortise::manifest {

/// Gives KEY if `name` is "context.KEY".
std::optional<std::string_view> contextKey(std::string_view name);

/// Whether `text` has such a placeholder, and so may differ from run to run.
bool usesContext(std::string_view text);

/// The error message for a run that has no value for `key`. `user` names what needs the value.
std::string lacksContext(std::string_view user, std::string_view key);

}  // namespace mortise::manifest
