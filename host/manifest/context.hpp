// The placeholders that a manifest leaves for each run to fill: `${context.KEY}`, `${scope}` and
// `${today}`. Where they may stand, `${$}` is left for the run too, so that text is expanded once.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <mortise/json.hpp>

namespace mortise::manifest {

struct RunValues {
  std::string scope;
  JsonObject context;
  std::string today;

  /// Throws an Error of kind `usage`, which names `user`, if a context value is missing.
  std::string fill(std::string_view text, std::string_view user) const;
  std::map<std::string, std::string> fill(std::map<std::string, std::string> texts,
                                          std::string_view user) const;
};

/// Gives KEY if `name` is "context.KEY".
std::optional<std::string_view> contextKey(std::string_view name);

/// Whether `text` has one of the three, and so may differ from run to run.
bool variesByRun(std::string_view text);
bool variesByRun(const std::map<std::string, std::string>& texts);

bool usesContext(std::string_view text);

}  // namespace mortise::manifest
