// Whether one string or number can be traced to what a run was told. docs/gate.md has the rules.
#pragma once

#include <string_view>

#include "run/grounding/grounds.hpp"
#include "types/type.hpp"

namespace mortise::run {

/// As it is: a text as a whole phrase, and a number by value.
bool stands(const Grounds& grounds, const Json& scalar, Origins origins);

/// "New York, NY" rests on "New York", and "ORD-77" on "order 77". The parameter's own `name` does
/// not count, since a placeholder is made of it.
bool restsOnWords(const Grounds& grounds, std::string_view name, std::string_view text);

/// Whether a parameter is named like `order_id` or `userIds`.
bool namesIdentifier(std::string_view name);

/// Whether a parameter is named like `url` or `imageHost`.
bool namesUrl(std::string_view name);

/// Nobody can work out an identifier, but its `description` may name a special one, such as "me".
bool isKnownIdentifier(const Grounds& grounds, std::string_view name, std::string_view description,
                       const Json& scalar);

/// Whether a model may have taken a required value from what it was told, or been meant to
/// compose it.
bool isPlausible(const Grounds& grounds, std::string_view name, const types::Type& type,
                 const Json& scalar);

/// The same for a value that could have been left out, so that even a choice needs a reason.
bool isCalledFor(const Grounds& grounds, std::string_view name, const types::Type& type,
                 const Json& scalar);

/// Another of the type's choices, if the user named that one and not `chosen`; or else null.
const Json* choicePassedOver(const Grounds& grounds, const types::Type& type, const Json& chosen);

}  // namespace mortise::run
