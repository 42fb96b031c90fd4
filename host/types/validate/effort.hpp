#pragma once

#include <cstddef>
#include <stdexcept>

namespace mortise::types {

/// Thrown when a check gives up. If it returned false instead, a `not` would turn that into a pass.
class TooMuchEffortError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Bounds the time and the stack that one value may take, whatever its type.
class Effort {
 public:
  static constexpr std::size_t max_steps = 20'000'000;
  static constexpr std::size_t max_depth = 1'000;

  /// One step, and one level of recursion for as long as it lives.
  class Level {
   public:
    explicit Level(Effort& effort) : effort_(effort) {
      effort.spend(1);
      if (effort.depth_ == max_depth)
        throw TooMuchEffortError("is nested too deeply to be checked");
      ++effort.depth_;
    }
    ~Level() { --effort_.depth_; }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;

   private:
    Effort& effort_;
  };

  void spend(std::size_t steps) {
    steps_ += steps;
    if (steps_ > max_steps) throw TooMuchEffortError("is too large or too complex to be checked");
  }

  /// Making each part of a value anew takes several times as long as reading it.
  void spendOnCopy(std::size_t weight) { spend(4 * weight); }

  std::size_t spent() const { return steps_; }

 private:
  std::size_t steps_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace mortise::types
