// Schemas for a server to force on a reply. They force its shape and never a value: a server that
// enforces a bound, a length, a pattern or an enum writes the nearest thing that fits, and the gate
// would then pass a value that the model did not mean.
#pragma once

#include "model/apis/api.hpp"
#include "model/toolset.hpp"
#include "types/type.hpp"

namespace mortise::model {

/// A value with the shape of `type`. It is strict if it keeps to OpenAI's rules for that.
Format formatOfType(const types::Type& type);

/// `{"calls": [{"name", "arguments"}]}`, where the list may be empty. It allows any name and any
/// arguments: a model that is forced to a real tool, or to fill in what is required, makes it up.
Format formatOfCalls(const Toolset& tools);

}  // namespace mortise::model
