// The one model of types. Signatures and JSON Schemas are both read into it, and the validator,
// repair, and every rendering work from it.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <mortise/json.hpp>

namespace mortise::types {

class Pattern;
struct Type;

/// `number` includes `integer`.
enum class Kind { null, boolean, integer, number, string, array, object };

struct Property {
  std::string name;
  const Type* type = nullptr;  ///< its description and default are the property's
};

struct PatternProperty {
  std::shared_ptr<const Pattern> pattern;
  const Type* type = nullptr;
};

/// Numbers stay JSON so that 64-bit bounds are exact.
struct NumberRules {
  std::optional<Json> minimum;
  std::optional<Json> maximum;
  std::optional<Json> exclusive_minimum;
  std::optional<Json> exclusive_maximum;
  std::optional<Json> multiple_of;
  bool wide_integers = false;  ///< JSON Schema's `integer` has any size; a signature's is an int64
};

struct StringRules {
  std::optional<std::size_t> min_length;
  std::optional<std::size_t> max_length;
  std::shared_ptr<const Pattern> pattern;
  std::string format;
};

struct ArrayRules {
  std::vector<const Type*> prefix;  ///< a tuple has these, `min_items`, and `never` as its `items`
  const Type* items = nullptr;      ///< those after the prefix; null allows any
  std::optional<std::size_t> min_items;
  std::optional<std::size_t> max_items;
  bool unique = false;
  const Type* contains = nullptr;
  std::size_t min_contains = 1;
  std::optional<std::size_t> max_contains;
  const Type* unevaluated = nullptr;
};

struct ObjectRules {
  std::vector<Property> properties;  ///< in the order written
  std::vector<std::string> required;
  const Type* others = nullptr;  ///< null allows any; a closed object has `never`
  std::vector<PatternProperty> patterns;
  const Type* names = nullptr;
  std::optional<std::size_t> min_properties;
  std::optional<std::size_t> max_properties;
  std::vector<Property> dependent;  ///< if the property is there, the whole object fits its type
  const Type* unevaluated = nullptr;

  /// Refused even in an open object, and shown in no signature or schema: OpenAPI's `readOnly`.
  std::vector<std::string> withheld;
};

/// A value fits a type if it passes every rule that is set, so an empty Type is `any`. As in JSON
/// Schema, the rules for one kind of value say nothing about the others.
struct Type {
  std::string name;  ///< set on a named `type` or `interface`, and on the target of a $ref
  std::string description;
  std::optional<Json> default_value;
  JsonArray examples;

  bool never = false;                ///< no value fits
  std::vector<Kind> kinds;           ///< empty allows all
  std::optional<JsonArray> choices;  ///< a literal or a union of literals; `kinds` is set too

  /// Whether TypeScript's `undefined` fits, which makes a property optional. No JSON value is
  /// affected. If it is not set, `ref` decides.
  std::optional<bool> undefined;

  NumberRules number;
  StringRules string;
  ArrayRules array;
  ObjectRules object;

  /// The named type that this one uses. Only this edge may close a cycle, and every cycle passes
  /// through an array or an object.
  const Type* ref = nullptr;
  std::vector<const Type*> any_of;  ///< any other union
  std::vector<const Type*> one_of;
  std::vector<const Type*> all_of;
  const Type* negated = nullptr;
  const Type* condition = nullptr;
  const Type* then = nullptr;
  const Type* otherwise = nullptr;
};

/// Keeps alive every type that it can reach. Types never change once shared, so any thread may use
/// them.
using TypePtr = std::shared_ptr<const Type>;

/// Owns types that point at one another, cycles included.
class Arena : public std::enable_shared_from_this<Arena> {
 public:
  Type& add(Type type = {}) { return types_.emplace_back(std::move(type)); }

  /// Lets the types of this arena point into another.
  const Type* borrow(TypePtr type) { return borrowed_.emplace_back(std::move(type)).get(); }

  /// The arena must be owned by a shared_ptr.
  TypePtr share(const Type& type) const { return {shared_from_this(), &type}; }

 private:
  std::deque<Type> types_;
  std::vector<TypePtr> borrowed_;
};

/// A tool, as a model and the gate see it.
struct Signature {
  std::string name;
  std::string description;
  TypePtr parameters;  ///< an object type; with no parameters, an empty and closed one
  TypePtr result;      ///< null for `void`
  JsonArray examples;  ///< whole sets of arguments
};

/// As signatures and JSON Schema spell it.
std::string_view nameOf(Kind kind);

/// Whether `kind` is the only one that the type itself allows. It does not follow `ref`.
bool isOnly(const Type& type, Kind kind);

/// Whether `type` is set and is `never`, as `others` is in a closed object and `items` in a tuple.
bool isNever(const Type* type);

/// Follows `ref` to the type that has the structure.
const Type& resolved(const Type& type);

bool includesUndefined(const Type& type);

/// The type's own default, or else that of the named type that it uses.
const Json* defaultOf(const Type& type);

/// These three take an object type, and follow its `ref`s.
const Property* findProperty(const Type& type, std::string_view name);
std::vector<std::string> propertyNames(const Type& type);
bool isRequired(const Type& type, std::string_view name);

/// An object type in which `names` are unknown properties, whether or not it was closed.
TypePtr withoutProperties(const TypePtr& type, const std::vector<std::string>& names);

/// An object type that is no longer closed. An index signature and nested objects stay as they are.
TypePtr opened(const TypePtr& type);

}  // namespace mortise::types
