// The host's own threads. They block the signals that are sent to a process, whose handling belongs
// to the program. They also block SIGPIPE, so that writing to a closed socket only fails.
#pragma once

#include <cstddef>
#include <functional>
#include <thread>

namespace mortise {

std::thread startThread(std::function<void()> work);

/// Starts `work`, which must not throw, at once on a pooled thread. The pool grows as needed, and
/// nobody has to wait for the work: that is what lets a hung call be abandoned.
void runInBackground(std::function<void()> work);

/// Runs `work(0)` to `work(count - 1)` at the same time, one of them on this thread, and waits for
/// all. Then it throws what the lowest-numbered failure threw, if any failed.
void runTogether(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace mortise
