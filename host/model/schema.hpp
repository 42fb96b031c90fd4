// Schemas for a server to force on a reply. They may allow more than the type does, since the gate
// checks every value anyway, but a server that turns them into a grammar must never choke on them.
#pragma once

#include "model/api.hpp"
#include "model/toolset.hpp"
#include "types/type.hpp"

namespace mortise::model {

/// A value of `type`. It is strict if it keeps to OpenAI's rules for that.
Format formatOfType(const types::Type& type);

/// `{"calls": [{"name", "arguments"}]}`, unless `tools` is null, or else `{"answer"}`, which is a
/// string unless `answer` is given. Either may start with a `thought`.
Format formatOfEnvelope(const Toolset* tools, const types::Type* answer);

}  // namespace mortise::model
