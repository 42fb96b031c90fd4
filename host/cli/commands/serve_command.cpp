#include <array>
#include <csignal>
#include <latch>

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>

#include "base/concurrency/threads.hpp"
#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "serve/service.hpp"
#include "serve/telemetry/json_log.hpp"

namespace mortise::cli {
namespace {

/// Installs handlers that queue SIGTERM, SIGINT and SIGHUP in a pipe, for `next` to read.
class SignalQueue {
 public:
  SignalQueue() {
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
      throw Error(ErrorKind::internal, "cannot make a pipe: {}", describeErrno(errno));
    }
    struct sigaction action{};
    action.sa_handler = push;
    action.sa_flags = SA_RESTART;
    for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaction(signal, &action, nullptr);
  }

  static void push(int signal) {
    const int saved = errno;
    [[maybe_unused]] const auto written = write(ends.back(), &signal, sizeof signal);
    errno = saved;
  }

  static int next() {
    // ThreadSanitizer runs no handler while a thread sleeps in `read`.
    pollfd queue{.fd = ends.front(), .events = POLLIN};
    while (poll(&queue, 1, -1) < 0 && errno == EINTR) continue;
    int signal = SIGTERM;
    [[maybe_unused]] const auto count = read(ends.front(), &signal, sizeof signal);
    return signal;
  }

 private:
  static inline std::array<int, 2> ends{};  // never closed, since a handler may write at any time
};

/// The usual soft limit, 1024, is less than the connections that a service takes.
void raiseDescriptorLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  constexpr rlim_t plenty = 65'536;
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(limit.rlim_max, plenty));
  setrlimit(RLIMIT_NOFILE, &limit);
}

LogLevel serviceLogLevel(const Options& options) {
  if (options.quiet) return LogLevel::warning;
  return options.verbose ? LogLevel::debug : LogLevel::info;
}

}  // namespace

int serveCommand(const Options& options, Console& console) {
  raiseDescriptorLimit();
  setLogLevel(serviceLogLevel(options));
  const serve::JsonLog log;
  serve::Settings settings = options.serving;
  settings.overrides = options.overrides;
  serve::Service service(settings, openStore(options));

  const SignalQueue signals;
  // A second SIGTERM or SIGINT cuts the drain short. The thread that waits for it starts now, since
  // a service that has run out of threads must still drain.
  const auto draining = std::make_shared<std::latch>(1);
  std::stop_source hurry;
  runInBackground([draining, hurry]() mutable {
    draining->wait();
    while (SignalQueue::next() == SIGHUP) {
    }
    hurry.request_stop();
  });

  console.printLine(service.url());
  while (SignalQueue::next() == SIGHUP) service.reload();
  draining->count_down();
  service.drain(hurry.get_token());
  return exit_status::done;
}

}  // namespace mortise::cli
