// From syntax to types. Generics and operators are worked out here, so that the validator, the
// renderings and the generated structs see only objects, arrays, unions and scalars.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "types/evaluate/builtins.hpp"
#include "types/evaluate/scope.hpp"
#include "types/signature/tags.hpp"

namespace mortise::types {

/// Every function throws SyntaxError. All three arguments must outlive it.
class Evaluator {
 public:
  Evaluator(const SyntaxTree& tree, const NamedTypes& known, Arena& arena);

  /// A type that is whole once `finish` has returned.
  const Type& evaluate(const Syntax& syntax) { return defer(syntax, {}); }

  /// Works out every declaration that is not generic, whether or not it is used.
  void finish();

  std::map<std::string, TypePtr, std::less<>> declared();

 private:
  /// What a type parameter, the key of a mapped type or an `infer` stands for.
  struct Binding {
    const Binding* outer = nullptr;
    std::string_view name;
    const Type* type = nullptr;
    std::string label;              ///< its share of the name of a generic's instance
    const Syntax* bound = nullptr;  ///< of a type parameter
  };

  /// Where some syntax is evaluated.
  struct Context {
    std::string_view space;
    const Binding* bindings = nullptr;

    /// Set inside a generic type of another text, whose own offsets mean nothing in this one.
    std::optional<std::size_t> used_at;

    std::size_t offsetOf(const Syntax& syntax) const { return used_at.value_or(syntax.offset); }
    const Binding* find(std::string_view name) const;

    /// The binding that `syntax` is the bare name of, or null.
    const Binding* named(const Syntax& syntax) const;
  };

  const Type& defer(const Syntax& syntax, const Context& context);
  Types deferAll(const std::vector<const Syntax*>& parts, const Context& context);
  Context bind(Context context, Binding binding);
  void fill(Type& into, const Syntax& syntax, const Context& context);
  Type shapeOf(const Syntax& syntax, const Context& context);

  Type reference(const Syntax& syntax, const Context& context);
  const Type& value(std::string_view name, const Context& context, std::size_t offset);
  const Type& instance(const Scope::Found& found, const Syntax& use, const Context& context);
  const Type& argument(const Syntax& syntax, const Context& context);
  Type tuple(const Syntax& syntax, const Context& context);
  Type object(const Syntax& syntax, const Context& context);
  const Type& base(const Syntax& syntax, const Context& context);

  // These are in mapped_types.cpp.
  Type mapped(const Syntax& syntax, const Context& context);
  Type mappedObject(const Syntax& syntax, const Context& context, const Type* source);
  Type conditional(const Syntax& syntax, const Context& context);
  const Type& branchOf(const Syntax& syntax, const Context& context);

  const SyntaxTree& tree_;
  const NamedTypes& known_;
  Arena& arena_;
  Scope scope_;
  Operators operators_;
  LazyTypes& lazy_ = operators_.lazy;
  Tagger tagger_;
  std::deque<Binding> bindings_;
  std::map<std::pair<const Declaration*, Types>, const Type*> instances_;
  std::map<const Syntax*, const Type*> constant_arguments_;
  std::size_t inheritance_depth_ = 0;
};

}  // namespace mortise::types
