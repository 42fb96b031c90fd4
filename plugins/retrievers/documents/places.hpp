// Where a scope's files and its index are.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mortise::documents {

struct Settings {
  std::filesystem::path folder;  ///< the agent manifest's
  std::vector<std::string> paths;
  std::string language;
  std::string encoding;  ///< empty if it is to be detected
  std::optional<std::string> index;
  std::filesystem::path host_folder;
};

/// One of the configured paths, for one scope.
struct Root {
  std::string name;            ///< as hits show it
  std::filesystem::path path;  ///< absolute, with no link in it unless one follows `${scope}`
};

struct Places {
  std::vector<Root> roots;  ///< less those of the scope's own that do not exist
  std::filesystem::path index_file;
  bool is_of_scope = true;  ///< or else all the scopes with no files of their own share the index
};

Places placesFor(const Settings& settings, std::string_view scope);

/// Lets the host find a scope's index, wherever it is, when it forgets the scope. Returns false if
/// that failed.
bool linkFromCache(const std::filesystem::path& index_file, std::string_view scope);

/// Makes `folder`, and those above it, for their owner alone.
void createPrivateFolder(const std::filesystem::path& folder);

/// What is wrong with `path`, one of the settings', or else empty.
std::string faultInPath(const Settings& settings, const std::string& path);

/// Whether `path` is `folder` or lies below it, by their names alone.
bool isWithin(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace mortise::documents
