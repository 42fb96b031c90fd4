// The rules of a type that take one plain value. Each is a tag in a signature and a keyword of the
// same name in JSON Schema, so reading, printing and merging all work from this one list.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/type.hpp"

namespace mortise::types {

struct Constraint {
  enum class Takes { number, count, text, nothing };
  /// `below` for a lower bound such as minimum, and `above` for an upper one.
  enum class Bounds { below, above, neither };

  std::string_view keyword;
  Kind kind;  ///< of the values that it is about
  Takes takes;
  Bounds bounds;
  std::string_view phrase;  ///< for a description, with `{}` for the value
};

struct StatedConstraint {
  Constraint constraint;
  Json value;
};

std::vector<std::string> constraintKeywords();
std::optional<Constraint> findConstraint(std::string_view keyword);

/// The constraints that are set on the type itself, lower bounds before upper ones.
std::vector<StatedConstraint> constraintsOf(const Type& type);

/// `value` must be what the constraint takes. Throws an Error if it is a faulty pattern.
void setConstraint(Type& type, std::string_view keyword, const Json& value);

/// Adds the constraints of `from`, keeping the tighter of two bounds. Returns false if one had to
/// be left out, as a second pattern is.
bool addConstraints(Type& into, const Type& from);

/// Whether `constraint` says anything about values of `kind`.
bool appliesTo(const Constraint& constraint, Kind kind);

/// Whether `lower` is a lower bound and `upper` an upper one, and no value satisfies both.
bool boundsCross(const StatedConstraint& lower, const StatedConstraint& upper);

}  // namespace mortise::types
