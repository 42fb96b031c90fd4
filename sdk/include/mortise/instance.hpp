// What the members of a plugin's class are given, besides their generated types.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include <mortise/context.hpp>
#include <mortise/json.hpp>

namespace mortise {

struct Setup {
  std::string instance;                 ///< its name in the agent manifest
  std::filesystem::path folder;         ///< the agent manifest's, for paths in the settings
  std::filesystem::path plugin_folder;  ///< where plugin.toml is
  std::filesystem::path host_folder;    ///< where the host's own programs are
};

struct Query {
  std::string text;
  std::size_t top = 0;  ///< the most hits that are wanted
};

struct EndedRun {
  std::string run;
  std::string status;
};

struct Finding {
  std::string message;
  JsonArray path;  ///< keys and indexes into the settings or options, so the host can name the line
};

/// A check before anything runs. It adds to `faults`, which stop the agent, and to `warnings`.
struct Check {
  const Context& context;
  Setup setup;
  std::vector<std::string> tools;    ///< the agent's, in a check of options
  std::vector<std::string> sources;  ///< likewise
  std::vector<Finding> faults;
  std::vector<Finding> warnings;

  /// The path of each option that is itself a strategy, for the host to load and check in turn.
  std::vector<JsonArray> strategies;

  /// Text for the model that depends on the settings. It follows `instructions` of plugin.toml.
  std::string instructions;
};

}  // namespace mortise
