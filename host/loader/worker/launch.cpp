#include "loader/worker/launch.hpp"

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "loader/packages/search_path.hpp"
#include "loader/worker/python.hpp"

namespace mortise::loader {
namespace {

using Paths = std::vector<std::filesystem::path>;

JsonArray pathsAsJson(const Paths& paths) {
  JsonArray texts;
  for (const auto& path : paths) texts.emplace_back(path.string());
  return texts;
}

/// The start of every command line of mortise-worker: the program, and the sandbox as JSON. The
/// paths in `own` are readable whatever the sandbox says.
std::vector<std::string> workerCommand(const manifest::Sandbox& sandbox, const Paths& own) {
  const std::filesystem::path program = hostFolder() / "mortise-worker";
  std::error_code ignored;
  if (!exists(program, ignored)) {
    throw Error(ErrorKind::manifest, "{} is missing; install the whole of Mortise again",
                program.string());
  }
  JsonObject limits{{"network", sandbox.network}, {"own", pathsAsJson(own)}};
  if (sandbox.memory) limits["memory"] = *sandbox.memory;
  if (sandbox.read) limits["read"] = pathsAsJson(*sandbox.read);
  if (sandbox.write) limits["write"] = pathsAsJson(*sandbox.write);
  return {program, writeJson(limits)};
}

}  // namespace

ProcessOptions workerFor(const manifest::PluginManifest& plugin, const Placement& placement) {
  if (!plugin.python.empty()) return pythonWorkerFor(plugin, placement);
  auto command = workerCommand(placement.sandbox,
                               {plugin.folder, plugin.library, hostFolder() / "mortise-reader"});
  command.insert(command.end(), {"serve", plugin.library.string()});
  return {.command = std::move(command),
          .environment = placement.prefers_worker ? hostEnvironment() : placement.env,
          .output = Joint::host_stderr,
          .socket = true};
}

ProcessOptions confined(ProcessOptions program, const manifest::Sandbox& sandbox) {
  if (!limitsAnything(sandbox)) return program;
  const auto file = findProgram(program);
  if (!file) return program;  // starting it will say so
  auto command = workerCommand(sandbox, {program.folder, *file});
  command.insert(command.end(), {"exec", file->string()});
  program.command.insert(program.command.begin(), command.begin(), command.end());
  return program;
}

void requireEnforceable(const manifest::Sandbox& sandbox) {
  if (!limitsAnything(sandbox)) return;
  auto command = workerCommand(sandbox, {});
  command.emplace_back("try");
  const ProcessResult result = runProcess({.command = std::move(command)}, kibibyte,
                                          Cancellation().within(std::chrono::minutes(1)));
  // If the program that embeds the host ignores SIGCHLD, there is no exit status. A refusal still
  // shows, since the worker prints its reason.
  if (result.exit.ok() || (result.exit.status < 0 && result.errors.empty())) return;
  throw Error(ErrorKind::manifest, "{}",
              result.errors.empty() ? "mortise-worker " + describe(result.exit)
                                    : std::string(trim(result.errors)));
}

bool limitsAnything(const manifest::Sandbox& sandbox) {
  return sandbox.memory || sandbox.read || sandbox.write || !sandbox.network;
}

}  // namespace mortise::loader
