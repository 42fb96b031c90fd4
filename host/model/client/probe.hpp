// Asking a server what a model can do there. Some servers never say so in answer to a request: they
// ignore the tools, or drop the start of a long prompt.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>

#include "base/concurrency/cancellable_mutex.hpp"
#include "base/concurrency/cancellation.hpp"

namespace mortise::model {

class Endpoint;

struct Capabilities {
  bool lacks_tools = false;
  std::optional<std::int64_t> window;  ///< the tokens that the server gives one request
  bool cuts_prompts = false;           ///< it shortens a prompt past that, and reports nothing
};

/// Remembers what one server said. Any number of threads may share it.
class Probe {
 public:
  /// Knows Ollama, llama.cpp and vLLM. Of any other server, or one that cannot be reached, it gives
  /// the defaults. Throws only what Cancellation::check throws.
  Capabilities ask(const Endpoint& endpoint, const Cancellation& cancellation) const;

 private:
  mutable CancellableMutex asking_;  // so that runs which start together share one round
  mutable std::mutex mutex_;         // guards all below, and is not held while the server is asked
  mutable Capabilities known_;
  mutable Clock::time_point fresh_until_ = Clock::time_point::min();
};

}  // namespace mortise::model
