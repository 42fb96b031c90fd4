// Private to this layer.
#pragma once

#include "net/transport/transfer.hpp"

namespace mortise::net {

/// Runs a transfer on the first shard that has room, so that kept connections are found again.
/// Shards are added as needed, and closed when they have long been idle.
void runOnShard(Transfer& transfer);

}  // namespace mortise::net
