#include "manifest/context.hpp"

#include <algorithm>

#include <mortise/text.hpp>

#include "base/error.hpp"

namespace mortise::manifest {

std::string RunValues::fill(std::string_view text, std::string_view user) const {
  return expand(text, [&](std::string_view name) -> std::optional<std::string> {
    if (name == "$") return "$";
    if (name == "scope") return scope;
    if (name == "today") return today;
    const auto key = contextKey(name);
    if (!key) return std::nullopt;
    if (const Json* value = context.if_contains(*key)) return toText(*value);
    throw Error(ErrorKind::usage, "{0} needs the context value {1}; give it as --context {1}=VALUE",
                user, *key);
  });
}

std::map<std::string, std::string> RunValues::fill(std::map<std::string, std::string> texts,
                                                   std::string_view user) const {
  for (auto& [name, text] : texts) text = fill(text, user);
  return texts;
}

std::optional<std::string_view> contextKey(std::string_view name) {
  constexpr std::string_view prefix = "context.";
  if (!name.starts_with(prefix)) return std::nullopt;
  return name.substr(prefix.size());
}

bool variesByRun(std::string_view text) {
  return usesContext(text) || text.find("${scope}") != std::string_view::npos ||
         text.find("${today}") != std::string_view::npos;
}

bool variesByRun(const std::map<std::string, std::string>& texts) {
  return std::ranges::any_of(texts, [](const auto& named) { return variesByRun(named.second); });
}

bool usesContext(std::string_view text) {
  return text.find("${context.") != std::string_view::npos;
}

}  // namespace mortise::manifest
