#pragma once

#include "manifest/toml/document.hpp"

namespace mortise::manifest {

/// Expands `${env.NAME}` and `${$}` in every string of an agent's manifest, once. It leaves
/// `${context.NAME}` and `${today}` for the run, and reports them where no run would expand them.
/// Anything else between `${` and `}` is plain text, unless it is a slip for one of these.
void expandVariables(Document& document);

}  // namespace mortise::manifest
