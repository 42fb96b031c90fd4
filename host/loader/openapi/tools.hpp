// An OpenAPI description as a plugin of `http` tools. docs/openapi.md has the rules.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "manifest/agent_manifest.hpp"

namespace mortise::loader::openapi {

struct Tools {
  manifest::PluginManifest plugin;             ///< with the chosen operations that can be used
  std::map<std::string, std::string> skipped;  ///< why each of the other chosen ones cannot
  std::vector<std::string> names;              ///< of all the operations, chosen or not
};

/// Only operations whose names are chosen are read, and they get a digest only if it is wanted.
/// Throws an Error if the description cannot be read.
Tools readTools(const manifest::InstanceSettings& settings,
                const std::function<bool(const std::string&)>& is_chosen, bool wants_digests);

}  // namespace mortise::loader::openapi
