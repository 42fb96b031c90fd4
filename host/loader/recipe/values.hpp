#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <mortise/json.hpp>

#include "manifest/secrets/masking.hpp"

namespace mortise::loader {

/// What the placeholders of a recipe stand for in one call. Null counts as absent.
class Values {
 public:
  /// Makes an argument's text fit for its place. It may throw to refuse it.
  using Encoder = std::function<std::string(std::string_view name, std::string text)>;

  /// `fixed` has the settings and the variables, by their placeholders. Both must outlive this.
  /// `of_run` has the run's values, which no argument can stand in for.
  Values(const Json& arguments, const Json& fixed, JsonObject of_run = {})
      : arguments_(arguments), fixed_(fixed), of_run_(std::move(of_run)) {}

  const Json& arguments() const { return arguments_; }

  /// `pattern` filled in once, so that no value is expanded in its turn. Gives nothing if a value
  /// that it needs is absent.
  std::optional<std::string> text(std::string_view pattern, const Encoder& encode = {}) const;

  /// The same for every string within `pattern`. A string that is one placeholder takes the type of
  /// its value, and a member or an item that needs an absent value is left out.
  std::optional<Json> json(const Json& pattern) const;

  /// The fixed values that may be keys.
  manifest::Secrets secrets() const { return manifest::secretsWithin(fixed_); }

 private:
  const Json* find(std::string_view name) const;

  const Json& arguments_;
  const Json& fixed_;
  JsonObject of_run_;
};

}  // namespace mortise::loader
