#include "types/schema/from_schema.hpp"

#include <algorithm>
#include <cctype>
#include <deque>
#include <map>
#include <set>

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "types/schema/schema_index.hpp"
#include "types/schema/schema_keywords.hpp"
#include "types/values.hpp"

namespace mortise::types {
namespace {

constexpr std::size_t max_subschemas = 50'000;
constexpr std::size_t max_dynamic_anchors = 32;
constexpr std::size_t max_same_value_depth = 100;

/// The types that apply to the very value that `type` applies to.
std::vector<const Type*> sameValueTypes(const Type& type) {
  std::vector<const Type*> next{type.ref, type.negated, type.condition, type.then, type.otherwise};
  for (const auto* group : {&type.all_of, &type.any_of, &type.one_of}) {
    next.insert(next.end(), group->begin(), group->end());
  }
  for (const Property& trigger : type.object.dependent) next.push_back(trigger.type);
  std::erase(next, nullptr);
  return next;
}

/// An identifier from the last step of a reference.
std::string typeNameFor(std::string_view reference) {
  std::string name(cutUtf8(reference.substr(reference.find_last_of("/#") + 1), 64));
  if (name.empty()) return "Root";
  std::ranges::replace_if(name, [](unsigned char c) { return !std::isalnum(c); }, '_');
  name[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(name[0])));
  return std::isdigit(static_cast<unsigned char>(name[0])) ? "Type" + name : name;
}

}  // namespace

/// For each $dynamicAnchor on the way to a schema, the outermost resource that has it. A schema is
/// read once for each such scope, so no reference is left to resolve when a value is checked.
using DynamicScope = std::map<std::string_view, const SchemaIndex::Resource*>;

struct SchemaSite {
  SchemaNode node;
  const SchemaIndex::Resource* resource = nullptr;
  DynamicScope scope;
  std::set<std::string> read_only;  ///< of the object that this schema is one part of
};

/// Refuses a cycle of $refs that enters no array or object, since checking it would never end.
class CycleGuard {
 public:
  void check(const Type& type, const SchemaNode& node) { heightOf(type, node, 0); }

 private:
  std::size_t heightOf(const Type& type, const SchemaNode& node, std::size_t depth) {
    const auto [known, is_new] = heights_.emplace(&type, 0);
    if (!is_new && known->second == 0) {
      node.refuse("", "a $ref leads back to itself without going into an array or an object");
    }
    if (is_new && depth < max_same_value_depth) {
      std::size_t below = 0;
      for (const Type* next : sameValueTypes(type)) {
        below = std::max(below, heightOf(*next, node, depth + 1));
      }
      known->second = below + 1;
    }
    if (known->second == 0 || known->second > max_same_value_depth) {
      node.refuse("", fmt::format("more than {} schemas in a row apply to one value",
                                  max_same_value_depth));
    }
    return known->second;
  }

  std::map<const Type*, std::size_t> heights_;  // 0 while a type is being measured
};

class SchemaReader {
 public:
  enum class Dialect { json_schema, openapi_request };

  SchemaReader(const Json& document, Dialect dialect)
      : index_(document), of_request_(dialect == Dialect::openapi_request) {}

  /// Targets of references are read in turn and not by recursion, so a long chain needs no stack.
  TypePtr read(const Json& schema, std::string place) {
    type_count_ = 0;
    const Type& root = target({{schema, std::move(place)}, &index_.top()});
    // NOLINTNEXTLINE(modernize-loop-convert): reading one target adds others
    for (std::size_t i = 0; i < targets_.size(); ++i) fill(targets_[i].first, *targets_[i].second);

    for (const auto& [site, type] : std::exchange(targets_, {})) guard_.check(*type, site.node);
    return arena_->share(root);
  }

 private:
  Type& newType(const SchemaNode& node) {
    if (++type_count_ > max_subschemas) {
      node.refuse("", fmt::format("there are more than {} subschemas", max_subschemas));
    }
    return arena_->add();
  }

  void enterResource(SchemaSite& site) const {
    site.resource = &index_.resourceOf(site.node.json, *site.resource);
    for (const std::string& anchor : site.resource->dynamic_anchors) {
      site.scope.emplace(anchor, site.resource);
      if (site.scope.size() > max_dynamic_anchors) {
        site.node.refuse(
            "", fmt::format("more than {} dynamic anchors are in scope", max_dynamic_anchors));
      }
    }
  }

  Type& target(SchemaSite site) {
    enterResource(site);
    Type*& type = known_targets_[{&site.node.json, site.scope}];
    if (!type) {
      type = &newType(site.node);
      targets_.emplace_back(std::move(site), type);
    }
    return *type;
  }

  const Type* child(const SchemaSite& parent, const Json& schema, std::string_view steps) {
    SchemaSite site{{schema, shorten(fmt::format("{}/{}", parent.node.pointer, steps), 400)},
                    parent.resource,
                    parent.scope};
    if (steps.starts_with("allOf/")) site.read_only = parent.read_only;
    enterResource(site);
    Type& type = newType(site.node);
    fill(site, type);
    return &type;
  }

  const Type* childAt(const SchemaSite& site, std::string_view keyword) {
    const Json* schema = findField(site.node.json, keyword);
    return schema ? child(site, *schema, keyword) : nullptr;
  }

  std::vector<const Type*> children(const SchemaSite& site, std::string_view keyword) {
    std::vector<const Type*> types;
    if (const JsonArray* schemas = site.node.list(keyword)) {
      for (const Json& schema : *schemas) {
        types.push_back(child(site, schema, fmt::format("{}/{}", keyword, types.size())));
      }
    }
    return types;
  }

  void fill(SchemaSite& site, Type& type) {
    if (of_request_) addReadOnly(site.node.json, *site.resource, site.read_only);
    fillKeywords(site, type);
    if (of_request_) suitRequest(site, type);
  }

  const Json* referredBy(const Json& schema, const SchemaIndex::Resource& resource) const {
    const std::string_view reference = textField(schema, "$ref");
    const auto found = reference.empty() ? std::nullopt : index_.resolve(reference, resource);
    return found ? found->schema : nullptr;
  }

  /// Calls `visit` with `schema`, and with those that it includes by `$ref` or `allOf`.
  void forEachPart(const Json& schema, const SchemaIndex::Resource& resource,
                   const std::function<void(const Json&)>& visit) const {
    std::vector<const Json*> parts{&schema};
    for (std::size_t i = 0; i < parts.size() && i < max_same_value_depth; ++i) {
      const Json& part = *parts[i];
      visit(part);
      if (const Json* referred = referredBy(part, resource)) parts.push_back(referred);
      for (const Json& included : arrayField(part, "allOf")) parts.push_back(&included);
    }
  }

  /// One part of an `allOf` may require a property that another says is `readOnly`.
  void addReadOnly(const Json& schema, const SchemaIndex::Resource& resource,
                   std::set<std::string>& names) const {
    forEachPart(schema, resource, [&](const Json& part) {
      for (const auto& property : objectField(part, "properties")) {
        forEachPart(property.value(), resource, [&](const Json& own) {
          if (flagField(own, "readOnly")) names.emplace(property.key());
        });
      }
    });
  }

  void suitRequest(const SchemaSite& site, Type& type) {
    const Json& schema = site.node.json;
    std::erase_if(type.object.required,
                  [&](const std::string& name) { return site.read_only.contains(name); });
    // With a discriminator, the server chooses by that, so a value may fit several branches.
    if (findField(schema, "discriminator") && type.any_of.empty())
      std::swap(type.any_of, type.one_of);
    if (!flagField(schema, "nullable")) return;
    if (type.choices && !containsJson(*type.choices, nullptr)) type.choices->emplace_back(nullptr);
    if (!type.kinds.empty() && !allowsKind(type.kinds, Kind::null))
      type.kinds.push_back(Kind::null);
    if (sameValueTypes(type).empty()) return;

    Type& other = newType(site.node);
    other = std::exchange(type, {.name = type.name, .description = type.description});
    other.name.clear();
    other.description.clear();
    std::erase(other.kinds, Kind::null);
    Type& null = newType(site.node);
    null.kinds = {Kind::null};
    type.any_of = {&other, &null};
  }

  void fillKeywords(const SchemaSite& site, Type& type) {
    const Json& schema = site.node.json;
    if (schema.is_bool()) {
      type.never = !schema.get_bool();
      return;
    }
    if (!schema.is_object()) {
      site.node.refuse("", "must be an object or a boolean, got " + excerpt(schema));
    }
    readAnnotations(site.node, type);
    type.ref = follow(site, "$ref");
    // Up to draft-07, the keywords beside a $ref are ignored.
    if (type.ref && index_.isLegacy()) return;

    readAssertions(site.node, type);
    readItems(site, type.array);
    readMembers(site, type.object);
    readDependencies(site, type.object);
    readCombinations(site, type);
  }

  const Type* follow(const SchemaSite& site, std::string_view keyword) {
    const auto reference = site.node.text(keyword);
    if (!reference) return nullptr;
    auto found = index_.resolve(*reference, *site.resource);
    if (!found) {
      site.node.refuse(keyword, fmt::format("{} is not in this schema, and nothing is fetched",
                                            excerpt(Json(*reference))));
    }
    if (keyword == "$dynamicRef" && found->resource->dynamic_anchors.contains(found->fragment)) {
      if (const auto outer = site.scope.find(found->fragment); outer != site.scope.end()) {
        found->resource = outer->second;
        found->schema = outer->second->anchors.at(found->fragment);
      }
    }
    Type& type = target({{*found->schema, std::string(*reference)}, found->resource, site.scope});
    if (type.name.empty()) type.name = uniqueName(typeNameFor(*reference));
    return &type;
  }

  std::string uniqueName(const std::string& wanted) {
    std::string name = wanted;
    while (!names_.insert(name).second) name = fmt::format("{}_{}", wanted, ++name_clashes_ + 1);
    return name;
  }

  void readItems(const SchemaSite& site, ArrayRules& rules) {
    const bool legacy_tuple = field(site.node.json, "items").is_array();
    rules.prefix = children(site, legacy_tuple ? "items" : "prefixItems");
    rules.items = childAt(site, legacy_tuple ? "additionalItems" : "items");
    rules.contains = childAt(site, "contains");
    rules.unevaluated = childAt(site, "unevaluatedItems");
  }

  void readMembers(const SchemaSite& site, ObjectRules& rules) {
    for (const auto& member : site.node.map("properties")) {
      const std::string name(member.key());
      if (site.read_only.contains(name)) {
        rules.withheld.push_back(name);
        continue;
      }
      rules.properties.push_back({name, child(site, member.value(), "properties/" + name)});
    }
    for (const auto& member : site.node.map("patternProperties")) {
      const std::string source(member.key());
      rules.patterns.push_back({site.node.pattern("patternProperties", source),
                                child(site, member.value(), "patternProperties/" + source)});
    }
    rules.others = childAt(site, "additionalProperties");
    rules.names = childAt(site, "propertyNames");
    rules.unevaluated = childAt(site, "unevaluatedProperties");
  }

  void readDependencies(const SchemaSite& site, ObjectRules& rules) {
    for (const std::string_view keyword :
         {"dependentRequired", "dependentSchemas", "dependencies"}) {
      for (const auto& member : site.node.map(keyword)) {
        const std::string name(member.key());
        const Json& given = member.value();
        if (keyword == "dependentRequired" || given.is_array()) {
          Type& needs = newType(site.node);
          needs.object.required = site.node.names(keyword, given);
          rules.dependent.push_back({name, &needs});
        } else {
          rules.dependent.push_back(
              {name, child(site, given, fmt::format("{}/{}", keyword, name))});
        }
      }
    }
  }

  std::vector<const Type*> branches(const SchemaSite& site, std::string_view keyword) {
    const JsonArray* schemas = site.node.list(keyword);
    if (schemas && schemas->empty()) site.node.refuse(keyword, "must hold at least one schema");
    return children(site, keyword);
  }

  void readCombinations(const SchemaSite& site, Type& type) {
    type.all_of = children(site, "allOf");
    type.any_of = branches(site, "anyOf");
    type.one_of = branches(site, "oneOf");
    type.negated = childAt(site, "not");
    type.condition = childAt(site, "if");
    if (type.condition) {
      type.then = childAt(site, "then");
      type.otherwise = childAt(site, "else");
    }

    if (findField(site.node.json, "$recursiveRef")) {
      site.node.refuse("$recursiveRef", "is not supported; use $ref or $dynamicRef");
    }
    const Type* dynamic = follow(site, "$dynamicRef");
    if (dynamic && type.ref) {
      // A Type has only one `ref`, so the second reference goes into `all_of`.
      Type& second_ref = newType(site.node);
      second_ref.ref = dynamic;
      type.all_of.push_back(&second_ref);
    } else if (dynamic) {
      type.ref = dynamic;
    }
  }

  SchemaIndex index_;
  bool of_request_;
  CycleGuard guard_;
  std::shared_ptr<Arena> arena_ = std::make_shared<Arena>();
  std::size_t type_count_ = 0;
  std::deque<std::pair<SchemaSite, Type*>> targets_;
  std::map<std::pair<const Json*, DynamicScope>, Type*> known_targets_;
  std::set<std::string> names_;
  std::size_t name_clashes_ = 0;
};

TypePtr fromSchema(const Json& schema) {
  return SchemaReader(schema, SchemaReader::Dialect::json_schema).read(schema, "#");
}

RequestSchemas::RequestSchemas(const Json& description) : description_(description) {}

RequestSchemas::~RequestSchemas() = default;

TypePtr RequestSchemas::read(const Json& schema, const std::string& place) try {
  if (!reader_)
    reader_ = std::make_unique<SchemaReader>(description_, SchemaReader::Dialect::openapi_request);
  return reader_->read(schema, place);
} catch (const Error&) {
  reader_.reset();  // some of its types are half read, and would let anything through
  throw;
}

}  // namespace mortise::types
