#pragma once

#include <mortise/json.hpp>

#include "store/store.hpp"

namespace mortise::run {

/// Performs one NoteStep of docs/abi.md. Throws an Error of kind `usage` if it makes no sense.
JsonObject performNoteStep(store::Store& store, const store::NoteSpace& space, const Json& step);

}  // namespace mortise::run
