// The file that says who may use a service, and for what.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <mortise/json.hpp>

#include "base/names.hpp"

namespace mortise::manifest {

enum class Right { run, read, approve, call, erase };
inline constexpr auto right_names = enumNames<Right>("run", "read", "approve", "call", "erase");

/// [[token]]
struct Token {
  std::string name;     ///< for the log and for decisions; by default, `key_env`
  std::string key_env;  ///< no two tokens have the same
  std::string key;      ///< from the environment
  std::string scope;    ///< or "*" for all
  std::set<Right> can;
  JsonObject context;                           ///< values that every run of this token has
  std::optional<std::set<std::string>> agents;  ///< if it is not for all

  bool mayUse(const std::string& agent) const { return !agents || agents->contains(agent); }
  bool hasEveryScope() const { return scope == "*"; }
};

/// Throws an Error of kind `manifest` that lists every fault, or `usage` if there is no such file.
std::vector<Token> readTokens(const std::filesystem::path& file);

}  // namespace mortise::manifest
