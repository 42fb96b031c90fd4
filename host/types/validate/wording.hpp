// The messages of the faults that take more than a line to word.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "types/validate/validate.hpp"

namespace mortise::types::wording {

/// `expected "living" | "bedroom", got "bedrom"; did you mean "bedroom"?`
std::string mismatch(const Type& type, const JsonArray& listed, const Json& value,
                     const std::optional<std::string>& concealed, const Audience& audience);

/// `type` is null if nothing says what the property should be.
std::string missing(const Type* type, const Audience& audience);

std::string unknownProperty(std::string_view name, const std::vector<const Type*>& declaring,
                            const JsonObject& object, const Audience& audience);

/// For the types of `not` and `contains`, whose point is often a rule that a summary leaves out.
std::string asSchema(const Type& type);

std::string inexactInteger(const Json& number, std::string_view quoted);

/// `must have at least 2 items, got 1`
std::string wrongCount(std::string_view relation, std::size_t bound, std::string_view noun,
                       std::size_t count);

/// For a value at `depth` that is as near to one branch as to another: one fault from each.
std::string alternatives(const std::vector<Fault>& faults, std::size_t depth);

}  // namespace mortise::types::wording
