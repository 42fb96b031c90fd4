// What the English in a tool's names and descriptions suggests. These are guesses from word lists.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "types/type.hpp"

namespace mortise::check {

bool isVague(std::string_view name);

/// Gives "retrieveEmail" for "retrieveemail", and nothing if `name` is not a verb run into a word.
std::optional<std::string> splitRunTogether(std::string_view name);

/// Whether two names say the same, as getWeather and fetch_weather do.
bool namesOverlap(std::string_view left, std::string_view right);
bool descriptionsOverlap(std::string_view left, std::string_view right);

/// Whether the name has a verb such as "delete", or the description says that it cannot be undone.
/// For a tool that only `reads`, just the first word of its name counts.
bool soundsDangerous(const types::Signature& tool, bool reads);
bool asksToConfirm(std::string_view description);

bool holdsLongText(const types::Property& parameter);

/// Whether it is an id, an address or a credential, and nothing says where to get it.
bool invitesInvention(const types::Property& parameter);

}  // namespace mortise::check
