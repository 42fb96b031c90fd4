#include "types/wordless.hpp"

#include <algorithm>
#include <map>

namespace mortise::types {
namespace {

class WordSearch {
 public:
  /// Null allows any value.
  bool isWordless(const Type* type) {
    if (type == nullptr) return false;
    // A cycle adds no words of its own, so a type counts as wordless while it is being searched.
    const auto [known, is_new] = verdicts_.emplace(type, true);
    if (is_new) known->second = judge(*type);
    return known->second;
  }

 private:
  bool judge(const Type& type) {
    const auto wordless = [this](const Type* part) { return isWordless(part); };
    const auto each_is = [&](const auto& parts) {
      return !parts.empty() && std::ranges::all_of(parts, wordless);
    };
    if (type.never || type.choices) return true;
    if (type.ref) return wordless(type.ref);
    if (type.kinds.empty()) return each_is(type.any_of) || each_is(type.one_of);
    return std::ranges::all_of(type.kinds, [&](Kind kind) { return isWordlessAs(kind, type); });
  }

  bool isWordlessAs(Kind kind, const Type& type) {
    const auto wordless = [this](const Type* part) { return isWordless(part); };
    const std::string& format = type.string.format;
    switch (kind) {
      case Kind::string:
        return format == "date" || format == "time" || format == "date-time";
      case Kind::array:
        return wordless(type.array.items) && std::ranges::all_of(type.array.prefix, wordless);
      case Kind::object:  // the keys of an open one are words too
        return isNever(type.object.others) && type.object.patterns.empty() &&
               std::ranges::all_of(type.object.properties, wordless, &Property::type);
      default:
        return true;
    }
  }

  std::map<const Type*, bool> verdicts_;
};

}  // namespace

bool isWordless(const Type& type) {
  return WordSearch().isWordless(&type);
}

}  // namespace mortise::types
