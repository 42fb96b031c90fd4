// What a name means: a declaration of this text, or one that it was given.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/signature/parse.hpp"
#include "types/signature/syntax.hpp"

namespace mortise::types {

/// The tree and the known types must outlive it.
class Scope {
 public:
  struct Found {
    std::string_view name;  ///< with its namespaces
    const Declaration* declaration = nullptr;
    bool is_known = false;  ///< it is declared in another text
  };

  /// Throws SyntaxError if `own` declares a name that is known already.
  Scope(const SyntaxTree& own, const NamedTypes& known);

  /// Looks in `space`, and then in each namespace around it.
  std::optional<Found> findType(std::string_view name, std::string_view space) const;
  std::optional<Found> findValue(std::string_view name, std::string_view space) const;

  /// Says that there is no such type, and what to write instead.
  std::string describeUnknown(const std::string& name) const;

 private:
  std::optional<Found> find(SyntaxTree::Declarations SyntaxTree::* kind, std::string_view name,
                            std::string_view space) const;

  std::vector<const SyntaxTree*> trees_;  ///< its own comes first
};

}  // namespace mortise::types
