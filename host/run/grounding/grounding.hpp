// The gate's check that a model did not make a value up. docs/gate.md has the rules.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "agent/selection/offer.hpp"
#include "journal/call_state.hpp"
#include "run/conversation.hpp"
#include "run/grounding/grounds.hpp"
#include "types/validate/repair.hpp"

namespace mortise::run {

/// Who made the calls of a step.
enum class Author {
  caller,  ///< of a run that is one call, and so the user
  strategy,
  model,
  constrained_model,  ///< which has no tools of its own, and guesses where it should ask
};

/// One run's check, which all its branches share. It borrows the run's grounds.
class Grounding {
 public:
  explicit Grounding(const Grounds& grounds) : grounds_(grounds) {}

  /// Why the call is refused, if valid `arguments` hold a value that nobody gave it.
  std::optional<std::string> objection(const agent::Tool& tool, const Json& arguments,
                                       Author author) const;

  /// Call it with each call that was invalid. If the fault was in a value that the user gave, a
  /// model will tend to put a valid one in its place, so that parameter is watched from then on.
  void noteInvalid(const agent::Tool& tool, const types::Reading& reading);

 private:
  /// A value of the user's that the tool cannot take.
  struct Dispute {
    Json value;
    Json arguments;                ///< of the call that had it
    std::size_t grounds_size = 0;  ///< when it was refused
  };

  std::optional<std::string> substitution(const agent::Tool& tool, const Json& arguments,
                                          Author author) const;
  bool settles(const Dispute& dispute, const std::string& name, const Json& arguments,
               Author author) const;
  bool isMadeUp(const agent::Tool& tool, const std::string& name, const Json& value,
                Author author) const;

  const Grounds& grounds_;
  mutable std::mutex mutex_;                                               // guards disputes_
  std::map<const agent::Tool*, std::map<std::string, Dispute>> disputes_;  // by parameter
};

}  // namespace mortise::run
