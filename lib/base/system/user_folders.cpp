#include "base/system/user_folders.hpp"

#include <filesystem>
#include <optional>
#include <string>

#include "base/system/file.hpp"

namespace mortise {
namespace {

std::optional<std::filesystem::path> userFolder(const std::string& variable, const char* in_home) {
  const std::filesystem::path named = environmentVariable(variable).value_or("");
  if (named.is_absolute()) return named / "mortise";
  const std::filesystem::path home = environmentVariable("HOME").value_or("");
  if (home.empty()) return std::nullopt;
  return absolute(home) / in_home / "mortise";
}

}  // namespace

std::optional<std::filesystem::path> cacheFolder() {
  return userFolder("XDG_CACHE_HOME", ".cache");
}

std::optional<std::filesystem::path> stateFolder() {
  return userFolder("XDG_STATE_HOME", ".local/state");
}

}  // namespace mortise
