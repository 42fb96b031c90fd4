#include "places.hpp"

#include <algorithm>
#include <cstdlib>

#include <fmt/format.h>
#include <sys/stat.h>

#include <mortise/result.hpp>

#include "common/scoped_path.hpp"
#include "fingerprint.hpp"

namespace mortise::documents {
namespace {

namespace fs = std::filesystem;

/// It leaves room, in a file's name, for the rest of the index's.
constexpr std::size_t max_scope_bytes = 220;

/// A configured path, cut before the first name that holds `${scope}`.
struct Pattern {
  fs::path shared;  ///< the operator's part, whose links are followed
  fs::path own;     ///< the tenant's part, whose links are not
};

Pattern patternOf(const Settings& settings, const std::string& path) {
  Pattern pattern{.shared = settings.folder};
  for (const fs::path& name : fs::path(path)) {
    const bool own = !pattern.own.empty() || common::holdsScope(name.native());
    if (!name.empty() && name != ".") (own ? pattern.own : pattern.shared) /= name;
  }
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(pattern.shared), error);
  if (!error) pattern.shared = real;
  return pattern;
}

fs::path indexFolder(const Settings& settings) {
  if (settings.index) return settings.folder / *settings.index;
  if (auto cache = indexCache()) return *cache;
  throw ToolError("there is no place for the index; set XDG_CACHE_HOME, or `index` in the config");
}

}  // namespace

Places placesFor(const Settings& settings, std::string_view scope) {
  Places places;
  std::string key;
  bool has_own = false;
  for (const std::string& path : settings.paths) {
    const auto [shared, own] = patternOf(settings, path);
    key += fmt::format("{:?}{:?}", path, shared.native());
    const Root root{.name = common::scopedPath({}, path, scope).lexically_normal(),
                    .path = own.empty() ? shared : common::scopedPath(shared, own.native(), scope)};
    if (!own.empty()) {
      std::error_code missing;
      if (!exists(symlink_status(root.path, missing))) continue;
      has_own = true;
    }
    places.roots.push_back(root);
  }
  if (has_own && scopeComponent(scope).size() > max_scope_bytes) {
    throw ToolError(fmt::format("as a file's name, a scope has at most {} bytes", max_scope_bytes));
  }
  const std::uint64_t print = fingerprint({key, settings.language, settings.encoding});
  places.index_file = indexFolder(settings) / scopeIndexName(print, scope);

  // An index outlives its scope's folder, so that the passages are deleted from it too.
  std::error_code ignored;
  if (!has_own && !exists(places.index_file, ignored)) {
    places.index_file.replace_filename(fmt::format("{:016x}.db", print));
    places.is_of_scope = false;
  }
  return places;
}

bool linkFromCache(const fs::path& index_file, std::string_view scope) {
  const auto cache = indexCache();
  if (!cache) return false;
  createPrivateFolder(*cache);
  std::error_code error;
  if (equivalent(*cache, index_file.parent_path(), error)) return true;
  // The same settings may have had other folders, and each of those indexes keeps its link.
  const fs::path target = absolute(index_file);
  const fs::path link = *cache / scopeIndexName(fingerprint({target.native()}), scope);
  create_symlink(target, link, error);
  return equivalent(link, target, error);
}

void createPrivateFolder(const fs::path& folder) {
  fs::path reached;
  for (const fs::path& name : folder) ::mkdir((reached /= name).c_str(), S_IRWXU);
}

std::string faultInPath(const Settings& settings, const std::string& path) {
  if (path.empty()) return "the path is empty; write \".\" for the manifest's folder";
  const auto [shared, own] = patternOf(settings, path);
  if (own.empty()) {
    std::error_code error;
    if (exists(status(shared, error))) return {};
    return fmt::format("cannot use {}: {}", shared.native(), error.message());
  }
  if (std::ranges::count(own, fs::path("..")) > 0) return "`..` may not follow ${scope}";
  for (const std::string& other : settings.paths) {
    if (!common::holdsScope(other) && isWithin(shared, patternOf(settings, other).shared)) {
      return fmt::format("every scope would find these files through {:?}; move them apart", other);
    }
  }
  return {};
}

bool isWithin(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(path, folder).in2 == folder.end();
}

}  // namespace mortise::documents
