// Whether an answer, or a run's calls, are what a question accepts.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/names.hpp"
#include "eval/questions.hpp"
#include "types/type.hpp"

namespace mortise::eval {

enum class Method { automatic, exact, contains, f1, number, pattern, calls, judge };
constexpr auto namesOf(Method /*method*/) {
  return enumNames<Method>("auto", "exact", "contains", "f1", "number", "pattern", "calls",
                           "judge");
}

/// Throws an Error of kind `usage` that lists the names.
Method methodNamed(std::string_view name);

/// Throws an Error that gives the file and line of questions which `method` cannot score.
void checkScorable(std::span<const Question> questions, Method method);

/// Of the words that `answer` shares with the nearest accepted one, from 0 to 1. Each Chinese
/// character is a word.
double f1Of(const Question& question, std::string_view answer);

/// For `judge` this is the exact match, which needs no judging.
bool answerMatches(const Question& question, std::string_view answer, Method method);

struct MadeCall {
  std::string name;
  Json arguments;  ///< with defaults
  bool reads = false;
  bool ran = false;
  types::TypePtr parameters;  ///< null if the tool is the host's own
};

enum class CallMatch {
  loose,  ///< a call may have more arguments than expected, and there may be other calls that read
  exact,  ///< neither, though an argument may be given its default
};

struct CallScore {
  bool right = false;
  int wrong_calls = 0;  ///< that were not expected, and ran
};

/// Each expected call needs a call of its own, in any order. If none is expected, none may be made.
CallScore scoreCalls(std::span<const ExpectedCall> expected, std::span<const MadeCall> made,
                     CallMatch match);

}  // namespace mortise::eval
