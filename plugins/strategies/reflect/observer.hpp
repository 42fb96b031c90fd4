#pragma once

#include <set>

#include "attempt.hpp"

namespace reflect {

/// Judges answers by three signals, the cheapest first, and stops at the first that fails: the
/// operator's checks, what the tools did, and the critic.
class Observer {
 public:
  Observer(const mortise::Run& run, const Options& options, const mortise::Prompts& prompts)
      : run_(run), options_(options), prompts_(prompts) {}

  /// `answer`, or where it fits a check's type only once it is repaired, as it was read.
  std::string tidy(std::string answer) const;

  /// Gives the attempt its verdict, and emits that as a step.
  void observe(Attempt& attempt);

 private:
  void judge(Attempt& attempt);
  std::optional<Problem> checkResult(const ResultCheck& check, const std::string& answer) const;
  std::vector<Problem> checkExecution(const Attempt& attempt);
  bool isEmptyResult(const mortise::Evidence& evidence) const;
  bool admitsFailure(std::string_view answer, const mortise::Evidence& evidence) const;
  Verdict askCritic(const Attempt& attempt) const;

  const mortise::Run& run_;
  const Options& options_;
  const mortise::Prompts& prompts_;
  std::set<std::string> pointed_out_;  ///< calls whose failure the model has already been told of
};

/// Checks the option `checks`.
void checkChecks(const Options& options, mortise::Check& check);

}  // namespace reflect
