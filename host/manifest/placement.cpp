#include "manifest/placement.hpp"

#include "manifest/context.hpp"
#include "manifest/secrets/secrets.hpp"

namespace mortise::manifest {
namespace {

constexpr std::size_t least_sandbox_memory = 16 * mebibyte;

void readEnv(const Table& table, std::map<std::string, std::string>& env) {
  for (const std::string& name : table.keys()) {
    std::string value;
    if (!table.read(name, value)) continue;
    if (name.empty() || name.find('=') != std::string::npos) {
      table.report(name, "is not the name of an environment variable");
    } else if (namesSecret(name) && !table.unexpanded(name)) {
      table.report(name, "{}", key_in_manifest);
    } else {
      env[name] = std::move(value);
    }
  }
}

std::vector<std::filesystem::path> readSandboxPaths(const Table& list,
                                                    const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> paths;
  for (std::size_t index = 0; index < list.itemCount(); ++index) {
    std::filesystem::path path;
    if (!list.read(index, path, folder)) continue;
    if (std::error_code ignored; exists(path, ignored)) {
      paths.push_back(std::move(path));
    } else {
      list.report(index, "does not exist; create it, or list the folder that will hold it");
    }
  }
  return paths;
}

Sandbox readSandbox(const Table& table, const std::filesystem::path& folder) {
  Sandbox sandbox;
  if (const Json* memory = table.find("memory")) {
    sandbox.memory = parseSize(toText(*memory));
    if (sandbox.memory < least_sandbox_memory) {
      table.report("memory", "expected a size of at least {}, such as \"256MiB\"",
                   formatSize(least_sandbox_memory));
      sandbox.memory.reset();
    }
  }
  if (table.has("read")) sandbox.read = readSandboxPaths(table["read"], folder);
  // A `read` list with no `write` list forbids writing, rather than leaving it unlimited.
  if (table.has("read") || table.has("write")) {
    sandbox.write = readSandboxPaths(table["write"], folder);
  }
  table.read("network", sandbox.network);
  return sandbox;
}

}  // namespace

void readPlacement(const Table& table, InstanceSettings& instance,
                   const std::filesystem::path& folder) {
  table.read("isolation", instance.isolation, isolation_names);
  table.read("workers", instance.workers);
  readEnv(table["env"], instance.env);
  if (instance.server && instance.server->shared && variesByRun(instance.env)) {
    table.report("shared",
                 "does not go with ${{scope}} in `env`, which needs a process for each scope");
  }
  instance.sandbox = readSandbox(table["sandbox"], folder);
}

}  // namespace mortise::manifest
