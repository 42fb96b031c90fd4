#include <atomic>
#include <cerrno>

#include "cli/inputs.hpp"
#include "cli/session.hpp"
#include "cli/terminal/approver.hpp"
#include "mcp/stdio.hpp"

namespace mortise::cli {

int mcpCommand(const Options& options, Console& console) {
  // The tools are of use without the model's key.
  const auto agent = loadAgent(options, agent::Keys::optional);
  const mcp::Caller caller{.name = userName() + " through MCP",
                           .scope = options.scope.value_or(""),
                           .context = contextFrom(options)};
  const run::Bindings checked_now(agent, {caller.scope, caller.context, run::today()});
  run::Supervisor supervisor(openStore(options));
  if (console.interactive()) {
    console.tellLine(Tone::faint, "Waiting for an MCP client's messages on stdin. Ctrl-D ends.");
  }

  mcp::Server server(supervisor, {agent});
  mcp::Session session(server, caller);
  std::atomic<int> write_error = 0;
  const auto write = [&](std::string_view line) {
    if (!console.tryPrint(std::string(line) + '\n')) write_error = errno;
    return write_error == 0;
  };
  const auto read = [&] { return write_error == 0 ? console.readLine() : std::nullopt; };
  mcp::serveLines(session, {.read = read, .write = write});
  if (write_error != 0) {
    throw Error(ErrorKind::internal, "cannot write to stdout: {}", describeErrno(write_error));
  }
  return exit_status::done;
}

}  // namespace mortise::cli
