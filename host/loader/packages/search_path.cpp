#include "loader/packages/search_path.hpp"

#include <set>

#include <mortise/text.hpp>

#include "base/system/file.hpp"
#include "loader/library.hpp"

namespace mortise::loader {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> searchFolders() {
  std::vector<fs::path> folders;
  const std::string listed = environmentVariable("MORTISE_PLUGIN_PATH").value_or("");
  for (const std::string_view folder : split(listed, ':')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  folders.push_back(hostFolder() / "plugins");
  return folders;
}

bool holdsPlugin(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / "plugin.toml", ignored);
}

}  // namespace

fs::path installedPrefix() {
  return hostLocation().parent_path().parent_path();
}

fs::path hostFolder() {
  return installedPrefix() / "lib/mortise";
}

fs::path findManifest(const fs::path& path) {
  std::error_code ignored;
  if (path.has_parent_path() || path.has_extension() || is_regular_file(path, ignored)) return path;
  const fs::path bundled =
      installedPrefix() / "share/mortise/manifests" / (path.string() + ".toml");
  return exists(bundled, ignored) ? bundled : path;
}

std::optional<fs::path> findPlugin(const std::string& name) {
  // A strategy may name a plugin while it runs, so a name must not be able to leave the folders.
  if (name.starts_with('.') || name.find('/') != std::string::npos) return std::nullopt;
  for (const fs::path& folder : searchFolders()) {
    if (holdsPlugin(folder / name)) return folder / name;
  }
  return std::nullopt;
}

bool isBundled(const fs::path& folder) {
  std::error_code ignored;
  return equivalent(folder / "..", hostFolder() / "plugins", ignored);
}

std::vector<std::string> pluginNames() {
  std::set<std::string> names;
  for (const fs::path& folder : searchFolders()) {
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
      if (holdsPlugin(entry)) names.insert(entry.path().filename());
    }
  }
  return {names.begin(), names.end()};
}

}  // namespace mortise::loader
