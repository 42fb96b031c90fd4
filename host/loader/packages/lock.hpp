// NAME.lock, which says what an operator has reviewed of the plugins and servers in NAME.toml.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include <boost/describe.hpp>

#include "manifest/plugin_manifest.hpp"

namespace mortise::loader {

/// A tool that a server or an OpenAPI description gave. Only the hash decides. The rest is there
/// so that a change can be shown, in a review of the lock and in a warning.
struct PinnedTool {
  std::string sha256;
  std::string description;
  std::string parameters;
  std::string hints;
};
BOOST_DESCRIBE_STRUCT(PinnedTool, (), (sha256, description, parameters, hints))

struct Pin {
  std::string version;
  std::string sha256;  ///< of the plugin's archive, or else of its files
  std::string source;
  std::string instructions;  ///< a server's, which go into the prompt
  std::map<std::string, PinnedTool> tools;
};
BOOST_DESCRIBE_STRUCT(Pin, (), (version, sha256, source, instructions, tools))

/// By instance, or `strategy:` and a strategy's name or path. An inner agent's have its route and a
/// slash in front.
using Pins = std::map<std::string, Pin>;

/// The key of `name` in the agent at `route`, as the agent at the top has it. For an inner agent,
/// that is its own route.
std::string keyAt(const std::string& route, const std::string& name);

/// A `source` as a lock has it. Its query may choose the package, and may be a secret, so only a
/// hash of it is kept. That leaves out the parameters that are keys, which may change.
std::string pinOfSource(const std::string& url);

/// As one agent sees it.
struct Lock {
  std::filesystem::path file;  ///< empty if the agent is not locked
  Pins pins;

  /// The hashes that a stored run began with. It may go on with those after the lock has moved on.
  std::map<std::string, std::string> stored;

  /// `mortise lock` is at work, so all is taken as it is now.
  bool is_being_written = false;

  /// Whether tools need their hashes.
  bool isInUse() const { return is_being_written || !file.empty(); }

  /// For the agent that is the instance `name`.
  Lock within(const std::string& name) const;

  /// Empty if there is none.
  const Pin& pinOf(const std::string& key) const;

  /// Completes "... is refused" or "... is not offered", with the cure.
  std::string cure() const;
};

/// Where the lock of a manifest is.
std::filesystem::path lockFileOf(const std::filesystem::path& manifest);

/// Gives nothing if there is no such file. Throws an Error of kind `manifest` if it is faulty.
std::optional<Pins> readPins(const std::filesystem::path& file);
void writePins(const std::filesystem::path& file, const Pins& pins);

PinnedTool pinOfTool(const manifest::ToolDeclaration& tool);

/// How a tool differs from the one of its name among `known`, if it does.
std::optional<std::string> describeChange(const Pin& known, const std::string& name,
                                          const PinnedTool& now);

}  // namespace mortise::loader
