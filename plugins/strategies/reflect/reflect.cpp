// Execute, observe, reflect, correct: by revising the answer (Self-Refine: Madaan et al., 2023), or
// by starting again with the reflections (Reflexion: Shinn et al., 2023).
#include "corrector.hpp"
#include "lessons.hpp"
#include "observer.hpp"

namespace reflect {
namespace {

using namespace mortise;

Answer unconfirmed(const Attempt& attempt) {
  return {.text = attempt.answer.text, .unconfirmed = true};
}

class Loop {
 public:
  Loop(Run& run, const Options& options, const Prompts& prompts)
      : run_(run),
        options_(options),
        prompts_(prompts),
        observer_(run, options, prompts),
        lessons_(run, options),
        advice_(listProblems(lessons_.relevant())) {}

  Answer answer() {
    Attempt best = execute("draft", std::string(run_.task()));
    observer_.observe(best);
    for (std::int64_t round = 0; !best.verdict.pass; ++round) {
      if (best.signal == Attempt::Signal::none) return unconfirmed(best);
      // An answer from before a write would tell the user of a world that is gone.
      const std::int64_t writes = run_.writes();
      const auto is_current = [&] { return run_.writes() == writes; };
      run_.beginAttempt();
      try {
        if (round == options_.max_rounds) return whenStuck(best);
        lessons_.reuse(best);
        Attempt next = correct(best);
        const bool may_go_back = is_current();
        observer_.observe(next);
        lessons_.learn(best, next);
        if (!next.verdict.pass && next.verdict.score < best.verdict.score)
          return unconfirmed(may_go_back ? best : next);
        best = std::move(next);
      } catch (const ToolError& error) {  // an answer in doubt is better than none
        if (!is_current()) throw;
        run_.step("gave_up", error.what());
        return unconfirmed(best);
      }
    }
    return best.answer;
  }

 private:
  Attempt execute(std::string kind, std::string task, std::vector<Evidence> known = {}) {
    SubRunResult result = run_.run(prompts_.subRun(
        {.strategy = options_.strategy,
         .task = std::move(task),
         .instructions = advice_.empty() ? "" : prompts_.fill("lessons", {{"lessons", advice_}}),
         .final = true}));
    wrote_ |= result.wrote;
    Attempt attempt{
        .answer = {observer_.tidy(std::move(result.answer.text)), result.answer.unconfirmed},
        .evidence = std::move(known)};
    attempt.inherited = attempt.evidence.size();
    std::ranges::move(result.evidence, std::back_inserter(attempt.evidence));
    run_.step(std::move(kind), attempt.answer.text);
    return attempt;
  }

  Attempt revise(const Attempt& attempt, const std::vector<Problem>& problems) {
    return execute("revision", revisionTask(prompts_, run_.task(), attempt, problems),
                   attempt.evidence);
  }

  /// Reflexion starts afresh, which it may only while no attempt has left a mark on the world.
  Attempt correct(const Attempt& attempt) {
    const std::vector<Problem> problems = problemsOf(attempt);
    if (options_.retry == OptionsRetry::revise || wrote_) return revise(attempt, problems);
    reflections_.insert(reflections_.end(), problems.begin(), problems.end());
    return execute("revision",
                   prompts_.fill("restart", {{"task", run_.task()},
                                             {"reflections", listProblems(reflections_)}}));
  }

  /// A person's word outranks the observer's, so the revision that follows it is the last.
  Answer whenStuck(const Attempt& best) {
    if (options_.when_stuck == OptionsWhenStuck::best) return unconfirmed(best);
    const std::string guidance = run_.ask(prompts_.fill(
        "stuck", {{"answer", shownAnswer(best)}, {"problems", listProblems(problemsOf(best))}}));
    return unconfirmed(
        revise(best, {{.error_type = ErrorType::requirement, .suggestion = guidance}}));
  }

  Run& run_;
  const Options& options_;
  const Prompts& prompts_;
  Observer observer_;
  Lessons lessons_;
  std::string advice_;
  std::vector<Problem> reflections_;
  bool wrote_ = false;
};

Answer answerWithReflection(Run& run, const Options& options, const Prompts& prompts) {
  return Loop(run, options, prompts).answer();
}

void checkOptions(const Options& options, Check& check) {
  check.strategies.push_back({"strategy"});
  checkChecks(options, check);
  if (options.checks.empty() && trim(options.criteria).empty() && check.tools.empty()) {
    check.warnings.emplace_back().message =
        "reflect has no `checks`, `criteria` or tools. With no outside signal a model often talks "
        "itself out of a right answer; add one";
  }
}

}  // namespace
}  // namespace reflect

MORTISE_STRATEGY(reflect::answerWithReflection, reflect::checkOptions)
