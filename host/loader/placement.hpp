#pragma once

#include <map>
#include <optional>
#include <string>

#include "manifest/agent_manifest.hpp"

namespace mortise::loader {

/// Where the operator wants a plugin's code to run, and what it may use there.
struct Placement {
  std::optional<manifest::Isolation> isolation;  ///< by default, as the plugin says
  std::map<std::string, std::string> env;
  manifest::Sandbox sandbox;
  Place place;
  std::optional<std::size_t> workers;  ///< the most at once

  /// If nobody has chosen `isolation`, a library that is not bundled runs in a worker all the same.
  /// That worker has the host's environment, as the library would have had.
  bool prefers_worker = false;
};

}  // namespace mortise::loader
