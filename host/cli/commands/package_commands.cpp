// The commands that fix what an agent runs: pack and lock.
#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "agent/registry.hpp"
#include "base/log.hpp"
#include "base/system/file.hpp"
#include "check/library.hpp"
#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "loader/packages/archive.hpp"
#include "loader/packages/digest.hpp"
#include "loader/packages/search_path.hpp"
#include "store/sqlite/open.hpp"

namespace mortise::cli {
namespace {

/// A line for each way in which `now` differs from `before`.
std::vector<std::string> changesBetween(const loader::Pins& before, const loader::Pins& now) {
  std::vector<std::string> lines;
  for (const auto& [key, pin] : now) {
    const loader::Pin old = before.contains(key) ? before.at(key) : loader::Pin();
    if (pin.sha256 != old.sha256)
      lines.push_back(describe(manifest::Release{key, pin.version, pin.sha256}));
    if (pin.instructions != old.instructions) lines.push_back(key + ": its instructions changed");
    if (!before.contains(key) && !pin.tools.empty()) {
      lines.push_back(fmt::format("{}: {}", key, countOf(pin.tools.size(), "tool", "tools")));
      continue;
    }
    for (const auto& [name, tool] : pin.tools) {
      if (const auto change = loader::describeChange(old, name, tool))
        lines.push_back(fmt::format("{}: {}: {}", key, name, *change));
    }
    for (const auto& [name, tool] : old.tools) {
      if (!pin.tools.contains(name)) lines.push_back(fmt::format("{}: {} is gone", key, name));
    }
  }
  for (const auto& [key, pin] : before) {
    if (!now.contains(key)) lines.push_back(key + " is gone");
  }
  return lines;
}

/// A lock that cannot be read is one more reason to write it again.
loader::Pins earlierPins(const std::filesystem::path& file) try {
  return loader::readPins(file).value_or(loader::Pins());
} catch (const Error&) {
  return {};
}

/// Trying a plugin out may leave people's conversations, or keys, in its folder, and a link may
/// lead to anything. `files` are sorted.
void refusePrivateFiles(const std::filesystem::path& folder,
                        const std::vector<std::string>& files) {
  const std::filesystem::path root = canonical(folder);
  for (const std::string& name : files) {
    const std::filesystem::path real = canonical(folder / name);
    if (!std::ranges::binary_search(files, real.lexically_relative(root).string())) {
      throw Error(ErrorKind::usage,
                  "{} leads by a link to {}, which is no part of the plugin; remove the link, or "
                  "put a copy in its place if it is meant to be shipped",
                  name, real.string());
    }
    if (!name.ends_with(".env") && !store::sqlite::isStoreFile(folder / name)) continue;
    throw Error(ErrorKind::usage,
                "{} holds runs or keys, which must not be shipped; move it out of {}, or start its "
                "name with a dot",
                name, folder.string());
  }
}

}  // namespace

int packCommand(const Options& options, Console& console) {
  const manifest::PluginManifest plugin = check::inspectPlugin(options.path);
  const std::string name =
      plugin.version.empty() ? plugin.name : plugin.name + '-' + plugin.version;
  const std::filesystem::path out =
      options.out.empty() ? replaceAll(name, "/", "-") + ".tar.gz" : options.out;
  if (out.extension() == ".toml" || is_directory(out)) {
    throw Error(ErrorKind::usage, "--out names the archive, such as {}.tar.gz", plugin.name);
  }
  std::vector<std::string> files = loader::filesOfPlugin(plugin.folder);
  refusePrivateFiles(plugin.folder, files);
  loader::writeArchive(plugin.folder, std::move(files), out);

  if (!plugin.python.empty() && exists(plugin.folder / ".venv")) {
    console.tellLine(Tone::waiting,
                     "The .venv is not packed. Install what the plugin imports where it is to run, "
                     "or into its folder with `pip install --target`.");
  }
  const std::string hash = loader::hexSha256(readFile(out, loader::max_package_bytes));
  console.printLine(options.json ? writeJson(JsonObject{{"path", out.string()}, {"sha256", hash}})
                                 : out.string());
  return exit_status::done;
}

int lockCommand(const Options& options, Console& console) {
  const std::filesystem::path file = loader::lockFileOf(loader::findManifest(options.path));
  if (!std::filesystem::path(options.path).has_extension() || file == options.path) {
    throw Error(ErrorKind::usage,
                "name the agent's manifest, such as agent.toml; its lock is written beside it");
  }
  manifest::AgentSource source = manifest::readAgentSource(options.path, options.overrides);
  source.is_being_locked = true;
  const agent::AgentPtr agent =
      agent::forRun(agent::Agent::load(std::move(source), {agent::Keys::optional}),
                    {options.scope.value_or(""), contextFrom(options)});
  agent->logWarnings();

  const loader::Pins pins = agent->pins();
  const std::vector<std::string> changes = changesBetween(earlierPins(file), pins);
  loader::writePins(file, pins);
  if (options.json) {
    console.printLine(
        writeJson(JsonObject{{"path", file.string()}, {"changes", toJsonArray(changes)}}));
    return exit_status::done;
  }
  for (const std::string& change : changes) console.printLine(printable(change));
  console.printLine(
      fmt::format("Wrote {}{}.", file.string(), changes.empty() ? ", with no change" : ""));
  return exit_status::done;
}

}  // namespace mortise::cli
