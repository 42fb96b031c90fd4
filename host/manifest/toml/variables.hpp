#pragma once

#include "manifest/toml/document.hpp"

namespace mortise::manifest {

/// What any other `${name}` is in a bound value, a variable or a header.
enum class UnknownNames { faults, text };

/// Expands `${env.NAME}` and `${$}` in every string of an agent's manifest, once. It leaves what
/// context.hpp lists for the run, and reports that where no run would expand it. Anything else
/// between `${` and `}` is plain text, unless it is a slip for one of these.
void expandVariables(Document& document, UnknownNames unknown);

}  // namespace mortise::manifest
