#include "loader/packages/provenance.hpp"

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include <mortise/suggest.hpp>

#include "base/system/file.hpp"
#include "loader/packages/archive.hpp"
#include "loader/packages/digest.hpp"
#include "loader/packages/search_path.hpp"
#include "manifest/toml/file.hpp"

namespace mortise::loader {
namespace {

/// With no lock, a hash is only for the record, and must not hold up a start.
constexpr std::size_t max_bytes_for_record = 64 * mebibyte;

std::string storedHash(const Lock& lock, const std::string& key) {
  const auto found = lock.stored.find(key);
  return found == lock.stored.end() ? "" : found->second;
}

void requirePinned(const std::string& hash, const Lock& lock, const std::string& key) {
  const Pin& pin = lock.pinOf(key);
  if (lock.file.empty() || hash == pin.sha256 || hash == storedHash(lock, key)) return;
  const std::string file = lock.file.filename();
  if (pin.sha256.empty())
    throw Error(ErrorKind::manifest, "it is not in {}; {}", file, lock.cure());
  throw Error(ErrorKind::manifest, "it differs from the one in {}: its SHA-256 is {}, not {}; {}",
              file, hash, pin.sha256, lock.cure());
}

std::string hashForRecord(const std::filesystem::path& folder) try {
  return hashOfPlugin(folder, max_bytes_for_record);
} catch (const Error&) {
  return {};
}

}  // namespace

std::string downloadFile(const std::string& url, std::size_t max_bytes, net::Headers headers) try {
  net::Response response = net::send(
      {.url = url, .headers = std::move(headers), .max_bytes = max_bytes, .max_redirects = 5},
      Cancellation().within(std::chrono::minutes(10)));
  if (response.status / 100 == 2) return std::move(response.body);
  throw Error(ErrorKind::manifest, "cannot download it: the server answered {}", response.status);
} catch (const net::TransferError& error) {
  throw Error(ErrorKind::manifest, "cannot download it: {}", error.what());
}

Provenance::Provenance(const manifest::PluginOrigin& origin, const Lock& lock,
                       const std::string& key) {
  std::error_code ignored;
  if (!origin.source.empty()) {
    download(origin.source, lock, key);
  } else if (!origin.path) {
    const auto found = findPlugin(origin.plugin.name);
    if (!found) {
      throw Error(ErrorKind::not_found,
                  "no plugin named {} is bundled or in MORTISE_PLUGIN_PATH, and it has no `path`{}",
                  origin.plugin.name, suggestion(origin.plugin.name, pluginNames()));
    }
    takeFolder(*found, lock, key);
  } else if (isArchive(*origin.path)) {
    takeArchive(readFile(*origin.path, max_package_bytes), lock, key);
  } else if (is_regular_file(*origin.path, ignored) ||
             exists(*origin.path / "plugin.toml", ignored)) {
    takeFolder(*origin.path, lock, key);
  } else if (!takeUnpacked(storedHash(lock, key))) {  // an upgrade may have removed the old archive
    throw Error(ErrorKind::not_found,
                "there is no plugin.toml in {}; `path` is relative to this file",
                origin.path->string());
  }
}

/// A bundled plugin is a part of Mortise, so no lock pins it.
void Provenance::takeFolder(std::filesystem::path path, const Lock& lock, const std::string& key) {
  path_ = std::move(path);
  const std::filesystem::path folder =
      manifest::folderOf(is_directory(path_) ? path_ / "plugin.toml" : path_);
  if (isBundled(folder)) return;
  hashed_folder_ = folder;
  hash_ = lock.isInUse() ? hashOfPlugin(folder) : hashForRecord(folder);
  requirePinned(hash_, lock, key);
  if (!lock.file.empty()) cure_ = lock.cure();
}

void Provenance::takeArchive(const std::string& archive, const Lock& lock, const std::string& key) {
  hash_ = hexSha256(archive);
  requirePinned(hash_, lock, key);
  path_ = unpackArchive(archive, hash_);
}

bool Provenance::takeUnpacked(const std::string& hash) {
  const auto folder = hash.empty() ? std::nullopt : findCachedPackage(hash);
  if (!folder) return false;
  path_ = *folder;
  hash_ = hash;
  return true;
}

void Provenance::download(const std::string& url, const Lock& lock, const std::string& key) {
  const Pin& pin = lock.pinOf(key);
  const std::string wanted = pin.source == pinOfSource(url) ? pin.sha256 : storedHash(lock, key);
  if (wanted.empty() && !lock.is_being_written) {
    throw Error(ErrorKind::manifest, "a `source` needs a lock that has its hash; {}", lock.cure());
  }
  if (takeUnpacked(wanted)) return;
  const std::string archive = downloadFile(url, max_package_bytes);
  if (!wanted.empty() && hexSha256(archive) != wanted) {
    throw Error(ErrorKind::manifest,
                "its `source` now gives another file than the one that was locked; {}",
                lock.cure());
  }
  takeArchive(archive, lock, key);
}

std::string Provenance::hash() const {
  const std::scoped_lock lock(mutex_);
  return hash_;
}

std::string Provenance::checkAgain() const {
  if (hashed_folder_.empty()) return hash();
  if (cure_.empty()) return hashForRecord(hashed_folder_);
  if (hashOfPlugin(hashed_folder_) == hash()) return hash();
  throw Error(ErrorKind::manifest, "its files have changed since they were locked; {}", cure_);
}

void Provenance::requireUnchanged() const {
  if (cure_.empty()) return;
  std::string stamp = stampOfPlugin(hashed_folder_);
  if (const std::scoped_lock lock(mutex_); stamp == checked_stamp_) return;
  checkAgain();
  const std::scoped_lock lock(mutex_);
  checked_stamp_ = std::move(stamp);
}

void Provenance::replace(std::string hash) {
  const std::scoped_lock lock(mutex_);
  hash_ = std::move(hash);
}

}  // namespace mortise::loader
