// The `constrained` protocol, for a model that has no tools. A step takes up to two requests. In
// the first, a grammar forces an envelope: {"calls": [...]}. If that holds no new call, the second
// asks for the answer, with no grammar and no JSON in sight that the model could imitate.
#pragma once

#include "model/request.hpp"
#include "model/transcript/transcript.hpp"

namespace mortise::model {

/// Whether `protocol` is that of either request.
inline bool isEnveloped(Protocol protocol) {
  return protocol == Protocol::constrained || protocol == Protocol::narrated;
}

/// If the reply's text is an envelope, or a failed try at one, this replaces it with its calls, its
/// answer or a refusal, and returns true.
bool openEnvelope(Reply& reply, const Request& request);

/// Removes the calls that a small model makes again when it has nothing left to do: one that is
/// already in the reply or in the step before, and a write that has succeeded since the task began.
void dropRepeatedCalls(Reply& reply, const Transcript& transcript, const Request& request);

}  // namespace mortise::model
