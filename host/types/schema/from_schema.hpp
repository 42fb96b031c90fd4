#pragma once

#include <memory>
#include <string>

#include "types/type.hpp"

namespace mortise::types {

/// Reads JSON Schema 2020-12, and the spellings of draft-07 and draft-04. Nothing is ever fetched.
/// Throws an Error of kind `usage` that names the part of the schema that cannot be used.
TypePtr fromSchema(const Json& schema);

class SchemaReader;

/// The schemas in an OpenAPI description, as those of requests: `nullable` counts wherever it
/// stands, and a property that is `readOnly` is withheld. What several of them refer to is read
/// once.
class RequestSchemas {
 public:
  /// The description must outlive this, but not the types.
  explicit RequestSchemas(const Json& description);
  ~RequestSchemas();

  /// `schema` is a part of the description, and `place` names it in an error. Throws as fromSchema.
  TypePtr read(const Json& schema, const std::string& place);

 private:
  const Json& description_;
  std::unique_ptr<SchemaReader> reader_;
};

}  // namespace mortise::types
