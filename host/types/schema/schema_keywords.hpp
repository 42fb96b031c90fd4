// The keywords of JSON Schema that hold no schema themselves.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/type.hpp"

namespace mortise::types {

/// One schema of a document. Its readers take null for absent, and throw an Error of kind `usage`
/// for a keyword of the wrong form.
struct SchemaNode {
  const Json& json;
  std::string pointer;  ///< for messages: "#/properties/temp"

  [[noreturn]] void refuse(std::string_view keyword, std::string_view why) const;

  const JsonArray* list(std::string_view keyword) const;
  const JsonObject& map(std::string_view keyword) const;
  std::optional<std::string_view> text(std::string_view keyword) const;
  std::optional<Json> number(std::string_view keyword) const;
  std::optional<std::size_t> count(std::string_view keyword) const;

  /// Reads `value`, which is in `keyword`, as property names, each kept once.
  std::vector<std::string> names(std::string_view keyword, const Json& value) const;

  std::shared_ptr<const Pattern> pattern(std::string_view keyword, std::string_view source) const;
};

/// The description, the default and the examples.
void readAnnotations(const SchemaNode& node, Type& type);

/// Kinds, literals, bounds, counts, the pattern, the format and what is required.
void readAssertions(const SchemaNode& node, Type& type);

}  // namespace mortise::types
