// Following a run, whichever process has it.
#pragma once

#include <functional>

#include "serve/backend.hpp"
#include "serve/http/http.hpp"

namespace mortise::serve {

/// Gets what happened since it was last called. That is nothing if a second has passed in silence.
using FeedListener = std::function<void(const std::vector<FeedEvent>&)>;

/// Tells `listener` of all after the first `skipped` entries, until the run ends, pauses or is left
/// to a person, and gives it as it then stands. Throws if the store or this service goes first.
store::RunRecord follow(Backend& backend, const std::string& id, std::size_t skipped,
                        const FeedListener& listener);

/// Waits, for as long as the client does, until the run ends or pauses.
run::Report awaitOutcome(Backend& backend, const Launched& run, const Exchange& client);

/// Sends events, and in a long silence a comment, which keeps proxies from hanging up.
class EventWriter {
 public:
  explicit EventWriter(Exchange& exchange) : exchange_(exchange) {}

  void write(std::string_view events);

 private:
  Exchange& exchange_;
  Clock::time_point written_ = Clock::now();
};

}  // namespace mortise::serve
