#pragma once

#include "run/effects/abi.hpp"
#include "store/store.hpp"

namespace mortise::run {

/// Performs one NoteStep of docs/abi.md. Throws an Error of kind `usage` if it makes no sense.
journal::NotesRead performNoteStep(store::Store& store, const store::NoteSpace& space,
                                   const abi::NoteItem& step);

}  // namespace mortise::run
