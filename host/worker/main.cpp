// mortise-worker, which only a host starts (see loader/worker/launch.hpp).
//
//   mortise-worker SANDBOX serve LIBRARY
//   mortise-worker SANDBOX exec FILE NAME ARGUMENT...
//   mortise-worker SANDBOX try
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <span>

#include <fcntl.h>

#include "base/error.hpp"
#include "base/system/process.hpp"
#include "worker/sandbox.hpp"
#include "worker/server.hpp"

namespace mortise::worker {
namespace {

constexpr int cannot_run = 126;  // the status that shells use for this

void work(std::span<char*> arguments) {
  const std::string_view mode = arguments.size() > 2 ? arguments[2] : "";
  const bool serves = mode == "serve" && arguments.size() == 4;
  const bool execs = mode == "exec" && arguments.size() > 4;
  if (!serves && !execs && mode != "try") {
    throw Error(ErrorKind::usage,
                "Mortise starts this program itself, for isolation = \"process\"");
  }
  // Before the library is loaded, so that even its initializers run confined. `try` does only this.
  enterSandbox(parseJson(arguments[1]));
  if (serves) {
    std::signal(SIGPIPE, SIG_IGN);  // as it is for a plugin on the host's threads
    // Programs that the plugin starts must not inherit the socket to the host.
    fcntl(Process::socket_number, F_SETFD, FD_CLOEXEC);
    serveLibrary(arguments[3], Process::socket_number);
  } else if (execs) {
    execv(arguments[3], &arguments[4]);
    throw Error(ErrorKind::usage, "cannot start {}: {}", arguments[3], describeErrno(errno));
  }
}

}  // namespace
}  // namespace mortise::worker

int main(int count, char** arguments) {
  int status = 0;
  try {
    mortise::worker::work({arguments, static_cast<std::size_t>(count)});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    status = mortise::worker::cannot_run;
  }
  // A plugin's threads may still be running, and must not see globals being destroyed.
  std::fflush(nullptr);
  std::quick_exit(status);
}
