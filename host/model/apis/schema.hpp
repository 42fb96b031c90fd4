// Schemas as servers get them. Whatever a schema leaves out here, the gate still enforces.
#pragma once

#include "model/apis/api.hpp"
#include "model/toolset.hpp"
#include "types/type.hpp"

namespace mortise::model {

/// A tool's parameters, without what servers are known to refuse, or with `quirks`, what this one
/// did. What is taken out is told in the description.
Json schemaOfTool(const types::Signature& tool, Quirks quirks);

/// Moves to the description each property at the root whose name Anthropic's API refuses.
Json withoutOddNames(Json schema);

// Formats force the shape of a reply and never a value: a server that enforces a bound, a length, a
// pattern or an enum writes the nearest thing that fits, and the gate would then pass a value that
// the model did not mean.

/// A value with the shape of `type`. It is strict if it keeps to OpenAI's rules for that.
Format formatOfType(const types::Type& type);

/// `{"calls": [{"name", "arguments"}]}`, where the list may be empty. It allows any name and any
/// arguments: a model that is forced to a real tool, or to fill in what is required, makes it up.
Format formatOfCalls(const Toolset& tools);

}  // namespace mortise::model
