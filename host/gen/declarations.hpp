// The C++ types for a plugin's signatures. docs/plugins.md has the table of what becomes what.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "types/type.hpp"

namespace mortise::gen {

/// Spells types in C++, and gathers the declarations that they need, each before its first use.
/// Throws an Error of kind `manifest` if types are nested too deeply.
class Declarations {
 public:
  /// Where a type is used. A vector or a map can hold a type that is still being defined, but a
  /// plain value of such a type needs a mortise::Box.
  enum class Use { value, contained };

  /// The named types that `roots` use get their own names, unless those are `reserved`.
  Declarations(const std::vector<const types::Type*>& roots, std::set<std::string> reserved);

  /// Takes an unused name for a type: `wanted`, or if that is taken, `wanted` with `suffix`.
  std::string claim(const std::string& wanted, const std::string& suffix);

  /// Declares `type` as `name`, which was reserved or claimed.
  void declare(const types::Type& type, const std::string& name);

  /// How C++ spells `type`. Any struct or enum that this needs is named after `hint`.
  std::string spell(const types::Type& type, const std::string& hint, Use use = Use::value);

  std::string text() const { return forward_ + definitions_; }

 private:
  struct Named {
    enum class State { unseen, open, defined };

    std::string name;
    State state = State::unseen;
    bool recursive = false;
  };

  /// The parts of a union.
  struct Alternatives {
    std::vector<std::string> spellings;
    std::vector<std::string> literals;  ///< of strings, which become one enum
    bool nullable = false;
  };

  std::string spellNamed(const types::Type& type, Use use);
  void noteOwners(const types::Type& type, const std::string& hint);
  std::string spellUnnamed(const types::Type& type, const std::string& place, Use use);
  std::string spellUnion(const types::Type& type, const std::string& hint, Use use);
  void addAlternatives(const types::Type& type, const std::string& hint,
                       Alternatives& alternatives);
  std::string spellKind(const types::Type& type, types::Kind kind, const std::string& hint);
  std::string spellArray(const types::ArrayRules& rules, const std::string& hint);
  std::string spellObject(const types::Type& type, const std::string& hint);

  void define(const types::Type& type, const Named& named);
  void defineStruct(const types::Type& type, const std::string& name);
  void defineEnum(const std::vector<std::string>& literals, const std::string& name);

  std::set<std::string> taken_;

  /// By name and shape: signatures may each declare a type of the same name.
  std::map<std::pair<std::string, std::string>, Named> named_;
  std::map<const types::Type*, Named*> named_by_type_;

  /// The unnamed targets of a `ref`, with the name that each would have where it was written.
  std::map<const types::Type*, std::string> shared_;
  std::map<std::pair<const types::Type*, Use>, std::string>
      spellings_;  ///< empty while it is spelt

  std::size_t depth_ = 0;
  std::string forward_;
  std::string definitions_;
};

}  // namespace mortise::gen
