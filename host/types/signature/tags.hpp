// Giving comments their effect on types.
#pragma once

#include <bitset>
#include <map>
#include <set>
#include <vector>

#include "types/signature/comments.hpp"

namespace mortise::types {

/// What a @default or an @example says: JSON, or a string without its quotes. Throws SyntaxError
/// if it does not fit `type`.
Json valueOfTag(const Tag& tag, const Type& type);

/// Whether a tag suits its type is known only when names have been linked, so that is a second
/// step. Both throw SyntaxError.
class Tagger {
 public:
  /// Sets the description and the constraints.
  void apply(const Notes& notes, Type& type);

  bool hasTags(const Type& type) const { return tagged_.contains(&type); }

  /// Checks the constraints, and sets defaults and examples.
  void finish();

 private:
  using Kinds = std::bitset<static_cast<std::size_t>(Kind::object) + 1>;
  struct Applied {
    Tag tag;
    Type* type;
  };

  Kinds kindsOf(const Type& type);
  void checkApplies(const Tag& tag, const Type& type);

  std::vector<Applied> constraints_;
  std::vector<Applied> values_;
  std::map<const Type*, std::set<std::string>> tagged_;
  std::map<const Type*, Kinds> kinds_;
};

}  // namespace mortise::types
