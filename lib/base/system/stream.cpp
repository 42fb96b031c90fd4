#include "base/system/stream.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <vector>

#include <fcntl.h>
#include <sys/eventfd.h>

#include "base/error.hpp"

namespace mortise {
namespace {

/// As write(2), but never raises SIGPIPE. A pipe has no MSG_NOSIGNAL, so the signal is blocked
/// during the write, and consumed if it is then pending.
ssize_t writeWithoutSigpipe(int descriptor, std::string_view bytes) {
  sigset_t broken_pipe;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
  const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
  const int error = errno;
  if (written != std::ssize(bytes) && !sigismember(&before, SIGPIPE)) {
    const timespec at_once{};
    sigtimedwait(&broken_pipe, nullptr, &at_once);
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  errno = error;
  return written;
}

void awaitOne(int descriptor, short event, const Cancellation& cancellation) {
  pollfd wanted{.fd = descriptor, .events = event};
  if (!awaitAny({&wanted, 1}, cancellation)) cancellation.check();
}

int millisecondsUntil(Clock::time_point deadline) {
  constexpr Duration longest = std::chrono::hours(1);
  const Duration left = std::chrono::ceil<Duration>(deadline - Clock::now());
  return static_cast<int>(std::clamp(left, Duration::zero(), longest).count());
}

}  // namespace

Stream::Stream(Descriptor descriptor) : descriptor_(std::move(descriptor)) {
  fcntl(descriptor_.get(), F_SETFL, fcntl(descriptor_.get(), F_GETFL) | O_NONBLOCK);
}

bool Stream::read(std::string& bytes, const Cancellation& cancellation) const {
  std::array<char, 16 * kibibyte> buffer;
  for (;;) {
    cancellation.check();
    const ssize_t count = ::read(descriptor(), buffer.data(), buffer.size());
    if (count > 0) bytes.append(buffer.data(), static_cast<std::size_t>(count));
    if (count >= 0 || (errno != EAGAIN && errno != EINTR)) return count > 0;
    awaitOne(descriptor(), POLLIN, cancellation);
  }
}

bool Stream::write(std::string_view bytes, const Cancellation& cancellation) const {
  while (!bytes.empty()) {
    const ssize_t count = writeWithoutSigpipe(descriptor(), bytes);
    if (count >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno == EAGAIN || errno == EINTR) {
      awaitOne(descriptor(), POLLOUT, cancellation);
    } else {
      return false;
    }
  }
  return true;
}

bool awaitAny(std::span<pollfd> wanted, const Cancellation& cancellation) {
  // poll cannot wait on a stop token, so a stop request writes to an eventfd that it also watches.
  const bool may_stop = cancellation.token.stop_possible();
  const Descriptor wakeup(may_stop ? eventfd(0, EFD_CLOEXEC) : -1);
  if (may_stop && !wakeup)
    throw Error(ErrorKind::internal, "cannot wait: {}", describeErrno(errno));
  const std::stop_callback on_stop(cancellation.token, [&] { eventfd_write(wakeup.get(), 1); });

  std::vector<pollfd> all(wanted.begin(), wanted.end());
  all.push_back({.fd = wakeup.get(), .events = POLLIN});
  while (!cancellation.requested()) {
    const int ready = poll(all.data(), all.size(), millisecondsUntil(cancellation.deadline));
    if (ready < 0 && errno != EINTR) {
      throw Error(ErrorKind::internal, "cannot wait: {}", describeErrno(errno));
    }
    if (ready > 0 && all.back().revents == 0) {
      std::copy_n(all.begin(), wanted.size(), wanted.begin());
      return true;
    }
  }
  return false;
}

}  // namespace mortise
