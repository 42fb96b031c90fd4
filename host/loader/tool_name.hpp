// Other people's names for tools, made fit for model APIs.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>

namespace mortise::loader {

/// The longest name of a tool that every model API accepts.
inline constexpr std::size_t max_tool_name_size = 64;

/// `name` with `_` for each character that model APIs forbid in a tool's name.
std::string plainName(std::string_view name);

/// Its plain name, cut to fit, with a number added if that is `taken`. It is taken from then on.
std::string claimToolName(std::string_view name, std::set<std::string>& taken);

}  // namespace mortise::loader
