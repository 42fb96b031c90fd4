// An OpenAPI description as JSON. Every function throws an Error that says what is wrong with it.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "manifest/agent_manifest.hpp"

namespace mortise::loader::openapi {

class Description {
 public:
  /// Reads the file, or downloads it.
  explicit Description(const manifest::OpenApiSettings& settings);

  const Json& json() const { return json_; }

  /// `part`, or what its `$ref` leads to.
  const Json& resolve(const Json& part) const;

  /// The first of `servers` as an absolute URL, with the defaults of its variables.
  std::string serverUrl(const JsonArray& servers) const;

  /// Of `part`, and of all that it refers to.
  std::string hashOf(const Json& part);

 private:
  struct Referred {
    std::string hash;
    std::set<std::string> references;
  };

  const Json* find(std::string_view reference) const;

  std::string location_;
  Json json_;
  std::map<std::string, Referred> referred_;
};

}  // namespace mortise::loader::openapi
