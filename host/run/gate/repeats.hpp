#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "run/report.hpp"

namespace mortise::run {

/// Notices a model that is going round in a circle: step after step, the same calls with the same
/// results. Anything new, a call or a result, starts the count again.
class Repeats {
 public:
  /// How many times in a row this call has given the same result.
  std::int64_t count(std::string_view tool, const Json& arguments) const;

  /// `step` has the calls of one step that ran.
  void add(const std::vector<const CallState*>& step);

 private:
  struct Streak {
    std::string tool;
    Json arguments;
    std::size_t result = 0;  // a hash
    std::int64_t count = 0;
  };

  std::size_t find(std::string_view tool, const Json& arguments) const;

  std::vector<Streak> streaks_;
};

}  // namespace mortise::run
