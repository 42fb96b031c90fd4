// Types as TypeScript, for a prompt or an error. What is printed parses back to the same type,
// except for the parts of JSON Schema that signatures cannot say, which become comments, and
// that an object which lists its properties and is silent on others is printed as closed.
#pragma once

#include <span>
#include <string>

#include "types/type.hpp"

namespace mortise::types {

enum class Style {
  full,     ///< a line a property, with descriptions and tags
  compact,  ///< one line, with no descriptions
};

// Named types are written inline. Recursive ones are declared first, and so are all if writing
// them inline would take too much room.
std::string printType(const Type& type, Style style = Style::full);
std::string printSignature(const Signature& signature, Style style = Style::full);

/// `namespace functions { ... }`
std::string printNamespace(std::span<const Signature> signatures);

/// A few words for "expected ...": `number`, `string[]`, `"a" | "b"`, `object`. Long ones are cut.
std::string summarise(const Type& type);

/// A hash of all that compiled code depends on: names of properties, kinds, literals, what is
/// optional and what has a default. It ignores comments, bounds, names of types, and the order of
/// properties and branches. It is part of the plugin ABI, so the hash of a given shape must never
/// change.
std::string shapeHash(const Type& type);
std::string shapeHash(const Signature& signature);

}  // namespace mortise::types
