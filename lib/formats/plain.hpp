#pragma once

#include "formats/blocks.hpp"
#include "formats/kinds.hpp"

namespace mortise::formats {

/// Whether readPlain takes this kind. Such files cost time in proportion to their size, and no
/// library's parser sees them, so they need no process of their own.
bool isPlain(Kind kind);

/// Throws Unreadable.
void readPlain(Input input, const BlockSink& sink);

}  // namespace mortise::formats
