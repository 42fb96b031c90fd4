#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <new>

#include "base/log.hpp"
#include "cli/arguments.hpp"

namespace mortise::cli {
namespace {

int statusFor(ErrorKind kind) {
  if (kind == ErrorKind::limit) return exit_status::limit;
  const bool users_fault = kind == ErrorKind::usage || kind == ErrorKind::manifest ||
                           kind == ErrorKind::not_found || kind == ErrorKind::conflict;
  return users_fault ? exit_status::usage : exit_status::failed;
}

int reportError(const run::Failure& failure, const Options& options, Console& console) {
  // A fault in a manifest starts with its place, as editors expect.
  const bool placed = failure.kind == ErrorKind::manifest;
  console.tellLine(Tone::plain, (placed ? "" : "mortise: ") + failure.message);
  if (options.json) console.tryPrint(writeJson(JsonObject{{"error", encodeJson(failure)}}) + '\n');
  return statusFor(failure.kind);
}

int runProgram(int count, const char* const* arguments) {
  Console console;
  Options options;
  try {
    const Command command = parseArguments(count, arguments, options, console);
    if (options.verbose) setLogLevel(LogLevel::info);
    return command ? command(options, console) : exit_status::done;
  } catch (const Error& error) {
    return reportError({error.kind(), error.what()}, options, console);
  } catch (const std::bad_alloc&) {
    return reportError({ErrorKind::internal, "out of memory; allow more, or give a smaller input"},
                       options, console);
  } catch (const std::exception& error) {
    return reportError({ErrorKind::internal, error.what()}, options, console);
  }
}

}  // namespace
}  // namespace mortise::cli

int main(int count, char** arguments) {
  // A closed pipe and a file that is too large are errors to report, not ways to die.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const int status = mortise::cli::runProgram(count, arguments);

  // A call that was abandoned may still be running, and must not see globals being destroyed.
  std::fflush(nullptr);
  std::quick_exit(status);
}
