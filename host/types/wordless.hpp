#pragma once

#include "types/type.hpp"

namespace mortise::types {

/// Whether no value of the type can hold words that its author did not write into the type: it has
/// only numbers, booleans, literals, dates and times, in arrays and closed objects.
bool isWordless(const Type& type);

}  // namespace mortise::types
