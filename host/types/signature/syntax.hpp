// TypeScript as it was written, before any name is looked up or any operator applied.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <mortise/json.hpp>

#include "types/signature/comments.hpp"

namespace mortise::types {

/// The most that a type may nest, and the longest chain of aliases, unions or base interfaces.
inline constexpr std::size_t max_type_nesting = 64;

struct Syntax;

/// A property, an index signature or an item of a tuple.
struct Member {
  std::string name;
  const Syntax* key = nullptr;  ///< of an index signature
  const Syntax* type = nullptr;
  bool optional = false;
  bool rest = false;  ///< `...T[]` at the end of a tuple
};

/// What a mapped type does to the `?` of each property.
enum class Optionality { kept, added, removed };

struct Syntax {
  enum class Form {
    name,              ///< `name<parts>`
    type_of,           ///< `typeof name`
    infer,             ///< `infer name`
    literal,           ///< `value`
    template_literal,  ///< `parts`, of which every other one is a literal
    array,             ///< `parts[0][]`
    tuple,             ///< `[members]`
    object,            ///< `{ members }`, which as an interface extends `parts`
    any_of,            ///< `parts[0] | parts[1] | ...`
    all_of,            ///< `parts[0] & parts[1] & ...`
    key_of,            ///< `keyof parts[0]`
    indexed,           ///< `parts[0][parts[1]]`
    mapped,            ///< `{ [name in parts[0] as parts[2]]: parts[1] }`
    conditional,       ///< `parts[0] extends parts[1] ? parts[2] : parts[3]`
  };

  Form form = Form::name;
  std::size_t offset = 0;
  std::string name;
  Json value;
  std::vector<const Syntax*> parts;
  std::vector<Member> members;
  Optionality optionality = Optionality::kept;
  bool or_undefined = false;  ///< `| undefined` or `| void` follows; alone, that is `never` too
  std::vector<Notes> notes;
};

struct TypeParameter {
  std::string name;
  const Syntax* bound = nullptr;  ///< after `extends`
  const Syntax* default_type = nullptr;
};

struct Declaration {
  std::string space;  ///< the namespaces around it, each with a dot after it
  std::size_t offset = 0;
  std::vector<TypeParameter> parameters;
  const Syntax* body = nullptr;
};

/// All that one text declares, by names that include their namespaces.
struct SyntaxTree {
  using Declarations = std::map<std::string, Declaration, std::less<>>;

  Syntax& add(Syntax node) { return nodes.emplace_back(std::move(node)); }

  std::deque<Syntax> nodes;
  Declarations types;
  Declarations values;  ///< constants and enums, each with the type that `typeof` gives
};

}  // namespace mortise::types
