// Finding a plugin by name: in the folders of MORTISE_PLUGIN_PATH, then among the bundled ones.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace mortise::loader {

/// The folder that holds the host's bin/, lib/ and share/, wherever it has been moved to.
std::filesystem::path installedPrefix();

/// The folder of the programs that the host and its plugins start, such as mortise-worker.
std::filesystem::path hostFolder();

/// `path`, unless it is no file and is the name of a bundled manifest, such as "thermostat".
std::filesystem::path findManifest(const std::filesystem::path& path);

/// The plugin's folder.
std::optional<std::filesystem::path> findPlugin(const std::string& name);

/// Whether the plugin in `folder` came with the host.
bool isBundled(const std::filesystem::path& folder);

/// Every name that `findPlugin` would find, sorted.
std::vector<std::string> pluginNames();

}  // namespace mortise::loader
