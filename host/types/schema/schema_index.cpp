#include "types/schema/schema_index.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "base/percent.hpp"
#include "types/schema/subschemas.hpp"

namespace mortise::types {
namespace {

constexpr std::size_t max_uri_bytes = 2048;

/// The base URI of a document that has no $id, against which relative references are resolved.
constexpr std::string_view unnamed_document = "schema://unnamed/";

/// The address and the decoded fragment.
std::pair<std::string_view, std::string> splitFragment(std::string_view reference) {
  const std::size_t mark = reference.find('#');
  if (mark == std::string_view::npos) return {reference, ""};
  return {reference.substr(0, mark), percentDecoded(reference.substr(mark + 1))};
}

std::string withoutDotSegments(std::string_view path) {
  std::vector<std::string> kept;
  for (const std::string_view segment : split(path, '/')) {
    if (segment == ".." && kept.size() > 1) kept.pop_back();
    if (segment != "." && segment != "..") kept.emplace_back(segment);
  }
  if (path.ends_with("/.") || path.ends_with("/..")) kept.emplace_back();
  return join(kept, "/");
}

/// RFC 3986, section 5.2, for addresses with no fragment.
std::string resolveUri(std::string_view base, std::string_view reference) {
  if (reference.empty()) return std::string(base);
  const std::size_t mark = reference.find_first_of(":/?");
  if (mark != std::string_view::npos && reference[mark] == ':') return std::string(reference);

  base = base.substr(0, base.find('?'));
  if (reference.starts_with('?')) return std::string(base).append(reference);
  std::size_t path_start = base.find(':') + 1;
  if (reference.starts_with("//")) return std::string(base.substr(0, path_start)).append(reference);
  if (base.substr(path_start).starts_with("//")) {
    path_start = std::min(base.find('/', path_start + 2), base.size());
  }

  std::string path;
  if (!reference.starts_with('/')) {
    path = base.substr(path_start);
    path = path.empty() ? "/" : path.substr(0, path.rfind('/') + 1);
  }
  return std::string(base.substr(0, path_start)) + withoutDotSegments(path.append(reference));
}

}  // namespace

SchemaIndex::SchemaIndex(const Json& document) {
  const std::string_view dialect = textField(document, "$schema");
  legacy_ = containsIgnoringCase(dialect, "/draft-0");
  if (containsIgnoringCase(dialect, "/draft-04")) id_keyword_ = "id";
  visit(document, addResource(std::string(unnamed_document), document));
}

SchemaIndex::Resource* SchemaIndex::addResource(std::string uri, const Json& root) {
  if (uri.size() > max_uri_bytes) {
    throw Error(ErrorKind::usage, "the schema's $id {} is longer than {} bytes", shorten(uri, 80),
                max_uri_bytes);
  }
  Resource& resource = resources_.emplace_back(Resource{std::move(uri), &root});
  by_uri_.emplace(resource.uri, &resource);
  return &resource;
}

void SchemaIndex::visit(const Json& schema, Resource* resource) {
  if (const JsonArray* list = schema.if_array()) {
    for (const Json& item : *list) visit(item, resource);
  }
  if (!schema.is_object()) return;

  if (!legacy_ || !findField(schema, "$ref")) {
    const auto [address, legacy_anchor] = splitFragment(textField(schema, id_keyword_));
    if (!address.empty()) resource = addResource(resolveUri(resource->uri, address), schema);
    if (!legacy_anchor.empty()) resource->anchors.emplace(legacy_anchor, &schema);
  }
  if (const auto anchor = textField(schema, "$anchor"); !anchor.empty()) {
    resource->anchors.emplace(anchor, &schema);
  }
  if (const auto anchor = textField(schema, "$dynamicAnchor"); !anchor.empty()) {
    resource->anchors.insert_or_assign(std::string(anchor), &schema);
    resource->dynamic_anchors.emplace(anchor);
  }
  by_schema_.emplace(&schema, resource);
  visitChildren(schema, resource);
}

void SchemaIndex::visitChildren(const Json& schema, Resource* resource) {
  for (const std::string_view keyword : keywords_of_schemas)
    visit(field(schema, keyword), resource);
  for (const std::string_view keyword : keywords_of_schema_maps) {
    for (const auto& member : objectField(schema, keyword)) visit(member.value(), resource);
  }
}

const SchemaIndex::Resource& SchemaIndex::resourceOf(const Json& schema,
                                                     const Resource& fallback) const {
  const auto found = by_schema_.find(&schema);
  return found == by_schema_.end() ? fallback : *found->second;
}

std::optional<SchemaIndex::Target> SchemaIndex::resolve(std::string_view reference,
                                                        const Resource& base) const {
  auto [address, fragment] = splitFragment(reference);
  const Resource* resource = &base;
  if (!address.empty()) {
    const auto found = by_uri_.find(resolveUri(base.uri, address));
    if (found == by_uri_.end()) return std::nullopt;
    resource = found->second;
  }

  const Json* schema = nullptr;
  if (fragment.empty() || fragment.starts_with('/')) {
    boost::system::error_code error;
    schema = resource->root->find_pointer(fragment, error);
  } else if (const auto found = resource->anchors.find(fragment);
             found != resource->anchors.end()) {
    schema = found->second;
  }
  if (!schema) return std::nullopt;
  return Target{schema, &resourceOf(*schema, *resource), std::move(fragment)};
}

}  // namespace mortise::types
