// One operation of a description, as an `http` tool.
#pragma once

#include <string>

#include "loader/openapi/description.hpp"
#include "types/schema/from_schema.hpp"

namespace mortise::loader::openapi {

struct Operation {
  std::string method;  ///< in capitals
  std::string path;
  const Json* item = nullptr;  ///< the path's, which has what its operations share
  const Json* json = nullptr;
};

/// The tool has no name yet. Throws an Error that says why the operation cannot be used.
manifest::ToolDeclaration readOperation(const Operation& operation, const Description& description,
                                        types::RequestSchemas& schemas,
                                        const manifest::OpenApiSettings& settings);

}  // namespace mortise::loader::openapi
