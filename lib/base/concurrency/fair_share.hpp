#pragma once

#include <cstddef>
#include <map>
#include <string>

namespace mortise {

/// Divides a number of places among scopes, none of which can take them all. A scope may take a
/// further one while it has fewer than four times those that are free, so one alone gets four
/// fifths, and each of several ends up with the same share. It is the dynamic threshold of
/// Choudhury and Hahne, 1998. It has no lock of its own.
class FairShare {
 public:
  explicit FairShare(std::size_t places) : places_(places) {}

  /// The empty scope is that of a host with no tenants, and may take every place.
  bool hasRoomFor(const std::string& scope) const {
    if (taken_ >= places_) return false;
    const auto own = by_scope_.find(scope);
    return scope.empty() || own == by_scope_.end() || own->second < 4 * (places_ - taken_ - 1);
  }

  bool isFull() const { return taken_ >= places_; }

  void take(const std::string& scope) {
    ++taken_;
    ++by_scope_[scope];
  }

  void giveBack(const std::string& scope) {
    --taken_;
    if (--by_scope_[scope] == 0) by_scope_.erase(scope);
  }

 private:
  std::size_t places_;
  std::size_t taken_ = 0;
  std::map<std::string, std::size_t> by_scope_;
};

}  // namespace mortise
