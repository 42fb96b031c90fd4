// Seeing through refs and unions, to tell which branch of a union a value was meant for. All of it
// looks only at the top of a value.
#pragma once

#include <string_view>
#include <vector>

#include "types/type.hpp"
#include "types/validate/effort.hpp"

namespace mortise::types {

using Branches = std::vector<const Type*>;

/// `type`, and every type that a value must fit with it through `ref` and `all_of`.
Branches conjuncts(const Type& type, Effort& effort);

/// Whether some value of `kind` might fit.
bool admitsKind(const Type& type, Kind kind, Effort& effort);

/// The same, but not counting the values that are listed as literals.
bool admitsUnlisted(const Type& type, Kind kind, Effort& effort);

/// Every value that `type` lists, in its unions too.
JsonArray listedValues(const Type& type, Effort& effort);

/// The branches that admit `kind`, with unions in unions opened up.
Branches branchesOfKind(const Branches& branches, Kind kind, Effort& effort);

/// A property that has only literals for its values, like `kind: "pickup"`.
struct Discriminator {
  std::string_view name;
  const Type* type = nullptr;
  bool required = false;
};
std::vector<Discriminator> discriminators(const Type& branch, Effort& effort);

struct BranchChoice {
  /// The likeliest branch, or several if they tie. Empty if the discriminator is missing or wrong.
  Branches branches;
  std::string_view discriminator;  ///< the last one that was used to choose
  JsonArray allowed;               ///< its values in the branches that were still possible
};

/// Chooses among branches of the value's kind: by discriminator, and then by similarity.
BranchChoice intendedBranches(Branches branches, const Json& value, Effort& effort);

}  // namespace mortise::types
