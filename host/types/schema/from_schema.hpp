#pragma once

#include "types/type.hpp"

namespace mortise::types {

/// Reads JSON Schema 2020-12, and the spellings of draft-07 and draft-04. Nothing is ever fetched.
/// Throws an Error of kind `usage` that names the part of the schema that cannot be used.
TypePtr fromSchema(const Json& schema);

}  // namespace mortise::types
