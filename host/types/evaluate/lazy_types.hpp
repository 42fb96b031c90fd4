// A type may use one that is declared later, or itself. So each type starts as an empty place with
// a function that fills it, which runs when an operator first needs to look inside.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include "types/signature/lexer.hpp"
#include "types/type.hpp"

namespace mortise::types {

/// The types of one text while they are being worked out. Every function throws SyntaxError.
class LazyTypes {
 public:
  using Filler = std::function<void(Type&)>;

  explicit LazyTypes(Arena& arena) : arena_(arena) {}

  /// `offset` is where the type was written. `fill` leaves `name` as it is.
  const Type& defer(std::size_t offset, Filler fill, std::string name = {});

  /// The same, for a part of the type that is being filled.
  const Type& defer(Filler fill) { return defer(offset_, std::move(fill)); }

  const Type& add(Type type);

  /// A type that is `target` in another place. A type that has two places needs this, so that
  /// every cycle has a `ref` in it, and no rendering repeats a shared part without end.
  const Type& alias(const Type& target, std::optional<bool> undefined = std::nullopt);

  /// Fills `type` itself if that is still to do, but none of its parts.
  const Type& force(const Type& type);

  /// Follows `ref`, filling each type on the way, to the one that has the structure.
  const Type& head(const Type& type);

  bool isBeingFilled(const Type& type) const;

  /// Counts work against the limit on expansion.
  void spend(std::size_t steps);

  /// At the place of the type that is being filled.
  template <typename... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    failAt(offset_, format, std::forward<Args>(args)...);
  }

  /// Fills all that is left. After this the types are whole, and never change in shape.
  void finish();

 private:
  struct Slot {
    Type* type = nullptr;
    std::size_t offset = 0;
    Filler fill;  ///< empty once it has begun
    bool filled = false;
    std::size_t alias_depth = 0;  ///< 0 until it has been measured
  };

  std::size_t aliasDepth(const Type& type, std::size_t depth);
  [[noreturn]] void refuseCycle(const Type& type) const;

  Arena& arena_;
  std::deque<Slot> slots_;
  std::unordered_map<const Type*, Slot*> slot_of_;
  std::size_t offset_ = 0;
  std::size_t depth_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace mortise::types
