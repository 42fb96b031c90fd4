// Carries out transfers with no thread of its own. Private to this layer.
#pragma once

#include "net/transport/transfer.hpp"

namespace mortise::net {

/// Returns when the transfer has ended. Its reader runs on this thread alone, and while it does,
/// the other transfers go on without it. So a reader may block, or send requests of its own.
void perform(Transfer& transfer);

}  // namespace mortise::net
