#pragma once

#include <string_view>

#include "types/type.hpp"

namespace mortise::serve {

/// The type of a query, a body or an answer of the API. These types check requests, and make the
/// OpenAPI description.
const types::Type& shapeNamed(std::string_view name);

}  // namespace mortise::serve
