#include "manifest/context.hpp"

#include <fmt/format.h>

namespace mortise::manifest {

std::optional<std::string_view> contextKey(std::string_view name) {
  constexpr std::string_view prefix = "context.";
  if (!name.starts_with(prefix)) return std::nullopt;
  return name.substr(prefix.size());
}

bool usesContext(std::string_view text) {
  return text.find("${context.") != std::string_view::npos;
}

std::string lacksContext(std::string_view user, std::string_view key) {
  return fmt::format("{0} needs the context value {1}; give it as --context {1}=VALUE", user, key);
}

}  // namespace mortise::manifest
