// The callbacks of the embedding program. To the layers below, each is an instance of a plugin.
#pragma once

#include <memory>
#include <string_view>

#include <mortise/host.h>

#include "loader/plugin.hpp"

namespace mortise::api {

/// `mortise_close` waits until every copy of its host's KeepAlive is destroyed. The Host holds one,
/// and so does each of its callbacks.
using KeepAlive = std::shared_ptr<void>;

using Callback = std::shared_ptr<loader::Plugin>;

/// The callback is released when the result is destroyed. Gives null for no table, and throws an
/// Error of kind `usage` for a broken one.
Callback adoptCallback(const mortise_callback* table, KeepAlive keep_alive);

/// Calls a listener on this thread. Its answer is of no interest.
void notify(loader::Plugin& listener, std::string_view operation, const Json& message);

}  // namespace mortise::api
