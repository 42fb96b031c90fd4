#pragma once

#include "serve/routes/call.hpp"

namespace mortise::serve {

/// Answers a POST of MCP's Streamable HTTP transport.
void takeMcpMessage(Call& call);

}  // namespace mortise::serve
