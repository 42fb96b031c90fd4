// Finding a plugin's files, and making sure that they are those in the lock.
#pragma once

#include <cstddef>
#include <filesystem>
#include <mutex>
#include <string>
#include <utility>

#include "loader/packages/lock.hpp"
#include "manifest/agent_manifest.hpp"
#include "net/http.hpp"

namespace mortise::loader {

/// Where a plugin's code came from. Any number of threads may use it.
class Provenance {
 public:
  /// Downloads and unpacks the plugin if it must. `key` is its name in the lock. Throws an Error
  /// that says why it cannot be had, or may not be used. None of its code has run by then.
  Provenance(const manifest::PluginOrigin& origin, const Lock& lock, const std::string& key);

  /// Of a plugin that no agent names. It has no hash.
  explicit Provenance(std::filesystem::path path) : path_(std::move(path)) {}

  /// Its folder, or its manifest.
  const std::filesystem::path& path() const { return path_; }

  std::string hash() const;

  /// The hash of the files as they are now, before a new worker loads them. Throws an Error if the
  /// plugin is locked and they have changed.
  std::string checkAgain() const;

  /// Throws as `checkAgain` does, but is quick enough to precede each run of a command.
  void requireUnchanged() const;

  /// Notes that the code with this hash has taken the place of the old.
  void replace(std::string hash);

 private:
  void takeFolder(std::filesystem::path path, const Lock& lock, const std::string& key);
  void takeArchive(const std::string& archive, const Lock& lock, const std::string& key);
  bool takeUnpacked(const std::string& hash);
  void download(const std::string& url, const Lock& lock, const std::string& key);

  std::filesystem::path path_;
  std::filesystem::path hashed_folder_;  ///< empty unless its files may change in place
  std::string cure_;                     ///< empty unless it is locked
  mutable std::mutex mutex_;
  std::string hash_;                   // guarded by mutex_
  mutable std::string checked_stamp_;  // of the files when they last had that hash; likewise
};

/// The body of a 2xx response to a GET, after any redirects. Throws an Error of kind `manifest`.
std::string downloadFile(const std::string& url, std::size_t max_bytes, net::Headers headers = {});

}  // namespace mortise::loader
