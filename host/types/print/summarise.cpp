#include <algorithm>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "types/print/print.hpp"

namespace mortise::types {
namespace {

constexpr std::size_t max_summary_bytes = 160;
constexpr std::size_t max_summary_steps = 100;

/// Gathers the alternatives of a type, each once. It stops after a fixed number of steps, however
/// large or recursive the type is.
class Summary {
 public:
  std::vector<std::string> alternatives(const Type& type) {
    std::vector<std::string> found;
    gather(type, found);
    return found;
  }

 private:
  static void keep(std::string text, std::vector<std::string>& found) {
    if (std::ranges::find(found, text) == found.end()) found.push_back(std::move(text));
  }

  /// Returns false, and marks the cut, once the steps have run out.
  bool step(std::vector<std::string>& found) {
    if (++steps_ > max_summary_steps) keep("...", found);
    return steps_ <= max_summary_steps;
  }

  void gather(const Type& whole, std::vector<std::string>& found) {
    if (!step(found)) return;
    const Type& type = resolved(whole);
    const auto& branches = type.any_of.empty() ? type.one_of : type.any_of;
    if (type.never || (type.choices && type.choices->empty())) {
      keep("never", found);
    } else if (type.choices) {
      gatherChoices(*type.choices, found);
    } else if (!type.kinds.empty()) {
      for (const Kind kind : type.kinds) {
        keep(kind == Kind::array ? arrayOf(type.array) : std::string(nameOf(kind)), found);
      }
    } else if (!type.object.properties.empty() || !type.object.required.empty()) {
      keep("object", found);
    } else if (!branches.empty()) {
      for (const Type* branch : branches) gather(*branch, found);
    } else if (!type.all_of.empty()) {
      gather(*type.all_of.front(), found);
    } else {
      keep("any", found);
    }
  }

  void gatherChoices(const JsonArray& choices, std::vector<std::string>& found) {
    for (const Json& choice : choices) {
      if (!step(found)) return;
      keep(writeJson(choice), found);
    }
  }

  std::string arrayOf(const ArrayRules& rules) {
    if (rules.prefix.empty()) return listOf(rules.items);
    std::vector<std::string> elements;
    for (const Type* element : rules.prefix) {
      if (!step(elements)) break;
      elements.push_back(join(alternatives(*element), " | "));
    }
    if (!isNever(rules.items)) {
      elements.push_back("..." + listOf(rules.items));
    }
    return fmt::format("[{}]", join(elements, ", "));
  }

  std::string listOf(const Type* items) {
    if (items == nullptr) return "any[]";
    if (items->never) return "[]";
    const std::vector<std::string> found = alternatives(*items);
    return found.size() == 1 ? found.front() + "[]" : fmt::format("({})[]", join(found, " | "));
  }

  std::size_t steps_ = 0;
};

}  // namespace

std::string summarise(const Type& type) {
  return shorten(join(Summary().alternatives(type), " | "), max_summary_bytes);
}

}  // namespace mortise::types
