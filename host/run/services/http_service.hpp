// The services `http` and `uncache` of docs/abi.md.
#pragma once

#include <string>

#include "base/concurrency/cancellation.hpp"
#include "loader/outcome.hpp"

namespace mortise::run {

/// Throws what net::send throws.
loader::Outcome performHttp(const Json& input, const std::string& scope,
                            const Cancellation& cancellation);

loader::Outcome performUncache(const Json& input, const std::string& scope);

}  // namespace mortise::run
