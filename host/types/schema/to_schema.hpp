#pragma once

#include "types/type.hpp"

namespace mortise::types {

/// JSON Schema 2020-12 that accepts the same values, in the form that survives most model APIs:
/// types are inline unless recursive, literals are an `enum`, and each constraint is also stated in
/// the description.
Json toSchema(const Type& type);

/// The same, but every object may have more properties, as what a server sends tends to gain them.
Json toOpenSchema(const Type& type);

/// As `toSchema`, for a tool's parameters. It has `type: "object"` and `properties`, which model
/// APIs demand, even if it was imported from a schema that lacked them.
Json parametersSchema(const Signature& signature);

}  // namespace mortise::types
