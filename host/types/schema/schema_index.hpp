// The addresses inside one JSON Schema document: what $id, $anchor and $ref refer to.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include <mortise/json.hpp>

namespace mortise::types {

/// Points into the document, which must outlive it.
class SchemaIndex {
 public:
  /// The whole document or a schema with an $id, together with its subschemas that have no $id.
  struct Resource {
    std::string uri;
    const Json* root = nullptr;
    std::map<std::string, const Json*> anchors;
    std::set<std::string> dynamic_anchors;
  };

  struct Target {
    const Json* schema = nullptr;
    const Resource* resource = nullptr;
    std::string fragment;  ///< a JSON Pointer or an anchor, decoded
  };

  explicit SchemaIndex(const Json& document);

  /// Whether the document says that it is draft-07 or older, where $ref hides its siblings.
  bool isLegacy() const { return legacy_; }

  const Resource& top() const { return resources_.front(); }

  /// The resource that `schema` is in, or `fallback` if it is not under a known keyword.
  const Resource& resourceOf(const Json& schema, const Resource& fallback) const;

  std::optional<Target> resolve(std::string_view reference, const Resource& base) const;

 private:
  void visit(const Json& schema, Resource* resource);
  void visitChildren(const Json& schema, Resource* resource);
  Resource* addResource(std::string uri, const Json& root);

  bool legacy_ = false;
  std::string_view id_keyword_ = "$id";
  std::deque<Resource> resources_;
  std::map<std::string, const Resource*> by_uri_;
  std::map<const Json*, const Resource*> by_schema_;
};

}  // namespace mortise::types
