// The placeholder `${context.KEY}`, which a manifest leaves for each run to fill.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace mortise::manifest {

/// The KEY, if `name` is that of such a placeholder.
std::optional<std::string_view> contextKey(std::string_view name);

/// Whether `text` may differ from run to run.
bool usesContext(std::string_view text);

/// The error's words for when a run has no value for `key`, which `user` needs.
std::string lacksContext(std::string_view user, std::string_view key);

}  // namespace mortise::manifest
