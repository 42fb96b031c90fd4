#include "loader/worker/python.hpp"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/error.hpp"
#include "loader/basic_services.hpp"
#include "loader/packages/search_path.hpp"
#include "loader/worker/launch.hpp"
#include "manifest/declared_tool.hpp"

namespace mortise::loader {
namespace {

/// The folder of the package `mortise`. In a wheel, the host is inside it.
std::filesystem::path pythonPackage() {
  for (const std::filesystem::path& folder :
       {installedPrefix() / "lib/python3/dist-packages/mortise", installedPrefix().parent_path()}) {
    if (std::error_code ignored; exists(folder / "_boot.py", ignored)) return folder;
  }
  throw Error(ErrorKind::manifest,
              "Mortise's Python package is missing; install the whole of Mortise again");
}

}  // namespace

ProcessOptions pythonWorkerFor(const manifest::PluginManifest& plugin, const Placement& placement) {
  std::error_code ignored;
  const std::filesystem::path venv = plugin.folder / ".venv";
  const std::string python = exists(venv, ignored) ? (venv / "bin/python").string() : "python3";
  // With -B it writes no bytecode into the plugin's folder, and with -u no print is lost in a
  // crash.
  ProcessOptions options{
      .command = {python, "-B", "-u", pythonPackage() / "_boot.py", plugin.python},
      .environment = plainEnvironment(placement.env),
      .folder = plugin.folder,
      .output = Joint::host_stderr,
      .socket = true};
  const auto program = findProgram(options);
  if (!program) {
    throw Error(ErrorKind::manifest,
                "cannot find {}; install Python 3.10 or later, or make the .venv again", python);
  }
  manifest::Sandbox sandbox = placement.sandbox;
  if (sandbox.read) {
    sandbox.read->push_back(pythonPackage());
    sandbox.read->push_back(canonical(*program).parent_path().parent_path() / "lib");
  }
  return confined(std::move(options), sandbox);
}

std::string withoutPlaces(const Outcome& described) {
  JsonArray tools = arrayField(described.json(), "tools");
  for (Json& tool : tools) {
    if (tool.is_object()) tool.get_object().erase("line");
  }
  return writeJson(tools);
}

void addPythonTools(manifest::PluginManifest& plugin, Plugin& worker) {
  BasicServices services(plugin.name);
  const Outcome described = worker.invoke("describe", "{}", services);
  if (!described.ok()) throw Error(ErrorKind::manifest, "{}", described.text());
  plugin.described = withoutPlaces(described);
  const Json declared = described.json();
  for (const Json& entry : arrayField(declared, "tools")) {
    const std::string_view function = textField(entry, "function");
    try {
      manifest::ToolDeclaration tool = manifest::readDeclaredTool(entry);
      tool.place = {plugin.python,
                    static_cast<std::size_t>(integerField(entry, "line").value_or(0)), 1};
      const auto name_of = [](const auto& other) { return other.signature.name; };
      if (std::ranges::count(plugin.tools, tool.signature.name, name_of) > 0) {
        throw Error(ErrorKind::manifest, "there is already a tool called {}", tool.signature.name);
      }
      plugin.python_tools.push_back(tool.signature.name);
      plugin.tools.push_back(std::move(tool));
    } catch (const Error& error) {
      throw Error(ErrorKind::manifest, "the function {}: {}", function, error.what());
    }
  }
}

}  // namespace mortise::loader
