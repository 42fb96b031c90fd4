#pragma once

#include <string_view>

#include "types/type.hpp"

namespace mortise::serve {

/// One of the types of all that the API takes and gives. They check requests, and make the OpenAPI
/// description.
const types::Type& shapeNamed(std::string_view name);

}  // namespace mortise::serve
