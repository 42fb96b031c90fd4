#include "base/concurrency/cancellation.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace mortise {

void Cancellation::check() const {
  if (requested()) throw Error(ErrorKind::cancelled, "it was cancelled");
}

Cancellation Cancellation::within(Duration timeout) const {
  const Clock::time_point now = Clock::now();
  const auto longest = std::chrono::floor<Duration>(Clock::time_point::max() - now);
  if (timeout >= longest) return *this;  // the sum would overflow
  return {token, std::min(deadline, now + timeout)};
}

bool Cancellation::sleep(Duration duration) const {
  std::mutex mutex;
  std::condition_variable_any never;
  std::unique_lock lock(mutex);
  within(duration).wait(never, lock, [] { return false; });
  return !requested();
}

}  // namespace mortise
