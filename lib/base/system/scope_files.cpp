#include "base/system/scope_files.hpp"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/percent.hpp"
#include "base/system/file.hpp"
#include "base/system/user_folders.hpp"
#include "base/words.hpp"

namespace mortise {
namespace {

constexpr std::size_t print_digits = 16;

bool mayBeginName(char c) {
  return static_cast<unsigned char>(c) >= 0x80 || isAmong(c, "-@");
}

void eraseFile(const std::filesystem::path& file) {
  std::error_code error;
  remove(file, error);
  if (!error) return;
  throw Error(ErrorKind::store, "cannot erase the index {}: {}", file.string(), error.message());
}

/// The database goes last, so that a second try finds whatever the first left.
void eraseIndex(const std::filesystem::path& file) {
  for (const char* ending : {"-wal", "-shm", "-journal", ".lock", ""}) {
    eraseFile(file.native() + ending);
  }
}

}  // namespace

std::string scopeComponent(std::string_view scope) {
  if (scope.empty()) return "_default";
  return percentEncoded(scope.substr(0, 1), mayBeginName) +
         percentEncoded(scope.substr(1),
                        [](char c) { return mayBeginName(c) || isAmong(c, "._"); });
}

std::optional<std::filesystem::path> indexCache() {
  const auto cache = cacheFolder();
  return cache ? std::optional(*cache / "documents") : std::nullopt;
}

// The scope is spelt out, so that no choice of one can collide with another's fingerprint.
std::string scopeIndexName(std::uint64_t settings_print, std::string_view scope) {
  return fmt::format("{:0{}x}-{}.db", settings_print, print_digits, scopeComponent(scope));
}

void eraseScopeIndexes(std::string_view scope) {
  const auto cache = indexCache();
  if (!cache) return;
  const std::string ending = scopeIndexName(0, scope).substr(print_digits);
  const auto is_of_scope = [&](const std::filesystem::path& file) {
    const std::string name = file.filename();
    return name.size() == print_digits + ending.size() && name.ends_with(ending);
  };
  std::vector<std::filesystem::path> indexes;
  std::error_code error;
  std::ranges::copy_if(std::filesystem::directory_iterator(*cache, error),
                       std::back_inserter(indexes), is_of_scope);
  for (const std::filesystem::path& index : indexes) {
    // Whoever made a link, it can have nothing erased but an index of this scope.
    const std::filesystem::path elsewhere = read_symlink(index, error);
    if (is_of_scope(elsewhere)) eraseIndex(*cache / elsewhere);
    eraseIndex(index);
  }
}

}  // namespace mortise
