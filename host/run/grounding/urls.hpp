// URLs, by which even a read can carry data away.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <mortise/json.hpp>

#include "types/type.hpp"

namespace mortise::run {

/// Whatever a tool might take for a URL in these arguments, with or without a scheme. A default,
/// and a choice that the type lists, are left out.
std::vector<std::string> urlsIn(const types::Type& parameters, const JsonObject& arguments);

/// If the call has a URL, the name of an argument with other text, which a tool may send there.
std::optional<std::string> textBesideUrl(const types::Type& parameters,
                                         const JsonObject& arguments);

/// Without `http://` or `https://`, and without a last slash.
std::string_view bareUrl(std::string_view url);

/// Whether a bare URL stands in `text`, and not as a part of a longer one.
bool holdsUrl(std::string_view text, std::string_view bare);

}  // namespace mortise::run
