#include "observer.hpp"

#include <algorithm>
#include <span>

#include <mortise/language.hpp>
#include <mortise/suggest.hpp>

#include "corrector.hpp"

namespace reflect {
namespace {

using namespace mortise;
using Signal = Attempt::Signal;

Json patternType(const std::string& pattern) {
  return JsonObject{{"type", "string"}, {"pattern", pattern}};
}

Problem urgent(ErrorType type, std::string suggestion) {
  return {.error_type = type, .priority = Priority::high, .suggestion = std::move(suggestion)};
}

void keepMostUrgent(std::vector<Problem>& problems) {
  const Priority highest = std::ranges::min(problems, {}, &Problem::priority).priority;
  std::erase_if(problems, [&](const Problem& problem) { return problem.priority != highest; });
}

}  // namespace

std::string Observer::tidy(std::string answer) const {
  for (const ResultCheck& check : options_.checks) {
    if (!check.type) continue;
    const Validation read = run_.validateText(Json(*check.type), answer);
    const std::optional<Json> exact = tryParseJson(answer);
    if (read.valid && !(exact && sameJson(*exact, read.value))) answer = toText(read.value);
  }
  return answer;
}

void Observer::observe(Attempt& attempt) {
  try {
    judge(attempt);
  } catch (const ToolError& error) {
    run_.step("verdict", std::string("none: ") + error.what());
    return;
  }
  const Verdict& verdict = attempt.verdict;
  const std::string outcome =
      (verdict.pass ? "pass, score " : "fail, score ") + writeJson(verdict.score);
  run_.step("verdict", std::string(trim(outcome + '\n' + listProblems(problemsOf(attempt)))),
            toJson(verdict));
}

void Observer::judge(Attempt& attempt) {
  const auto fail = [&](Signal signal, std::vector<Problem> problems) {
    attempt.signal = signal;
    attempt.verdict = {.pass = false, .score = 0, .problems = std::move(problems)};
  };
  for (const ResultCheck& check : options_.checks) {
    if (auto problem = checkResult(check, attempt.answer.text)) {
      attempt.failed_check = writeJson(toJson(check));
      fail(Signal::check, {std::move(*problem)});
      return;
    }
  }
  if (auto problems = checkExecution(attempt); !problems.empty()) {
    fail(Signal::execution, std::move(problems));
  } else if (options_.judge) {
    attempt.verdict = askCritic(attempt);
    attempt.signal = Signal::critic;
  } else {
    attempt.verdict = {.pass = true, .score = 1};
    attempt.signal = Signal::execution;
  }
}

std::optional<Problem> Observer::checkResult(const ResultCheck& check,
                                             const std::string& answer) const {
  const Json text(trim(answer));
  if (check.matches) {
    if (run_.validate(patternType(*check.matches), text).valid) return std::nullopt;
    return urgent(ErrorType::format, prompts_.fill("check_matches", {{"pattern", *check.matches}}));
  }
  if (check.type) {
    const Validation read = run_.validateText(Json(*check.type), answer);
    if (read.valid || run_.validate(Json(*check.type), text).valid) return std::nullopt;
    Problem problem = urgent(ErrorType::format,
                             prompts_.fill("check_type", {{"type", trim(*check.type)},
                                                          {"errors", join(read.errors, "; ")}}));
    problem.fields = read.paths;
    return problem;
  }
  const CallResult result =
      run_.call({.name = *check.tool, .arguments = JsonObject{{"answer", answer}}});
  if (!result.ran) throw ToolError(result.text);  // no revision would mend that
  if (!result.failed && result.value != false) return std::nullopt;
  return urgent(ErrorType::logic,
                prompts_.fill("check_tool", {{"tool", *check.tool}, {"result", result.text}}));
}

/// An answer passed a failure over if nothing worked after it, and the answer does not admit it.
std::vector<Problem> Observer::checkExecution(const Attempt& attempt) {
  std::vector<Problem> problems;
  for (const Evidence& evidence : std::span(attempt.evidence).subspan(attempt.inherited)) {
    if (!evidence.ran) continue;  // a person's no is not to be tried again
    if (!evidence.failed && (evidence.wrote || !isEmptyResult(evidence))) {
      problems.clear();
      continue;
    }
    const std::string told = evidence.failed
                                 ? evidence.text
                                 : prompts_.fill("empty_result", {{"call", evidence.origin}});
    if (!pointed_out_.contains(told) && !admitsFailure(attempt.answer.text, evidence)) {
      problems.push_back(urgent(ErrorType::tool_call, told));
    }
  }
  for (const Problem& problem : problems) pointed_out_.insert(problem.suggestion);
  return problems;
}

/// A tool can say only in words that it found nothing, so `empty_openings` lists such words.
bool Observer::isEmptyResult(const Evidence& evidence) const {
  const std::string_view text = trim(evidence.text);
  if (evidence.no_hits || text.empty() || text == "[]" || text == "{}" || text == "null")
    return true;
  const std::string openings = prompts_.fill("empty_openings");
  return std::ranges::any_of(split(openings, '\n'), [&](std::string_view opening) {
    return !trim(opening).empty() && text.starts_with(trim(opening));
  });
}

/// Whether it has one of the phrases in `admissions`, or all the terms of the tool's own reason.
bool Observer::admitsFailure(std::string_view answer, const Evidence& evidence) const {
  const std::string phrases = prompts_.fill("admissions");
  for (const std::string_view phrase : split(phrases, '\n')) {
    if (!trim(phrase).empty() && containsIgnoringCase(answer, trim(phrase))) return true;
  }
  const std::vector<std::string> reason = terms(evidence.detail);
  const std::vector<std::string> said = terms(answer);
  return !reason.empty() && std::ranges::all_of(reason, [&](const std::string& term) {
    return std::ranges::find(said, term) != said.end();
  });
}

Verdict Observer::askCritic(const Attempt& attempt) const {
  auto verdict =
      prompts_.judge<Verdict>("critic", {{"task", run_.task()},
                                         {"criteria", options_.criteria},
                                         {"evidence", shownEvidence(attempt, run_.task())},
                                         {"answer", shownAnswer(attempt)}});
  if (!verdict.problems || verdict.problems->empty()) return verdict;
  keepMostUrgent(*verdict.problems);
  // A small model may write `pass` first, and only then find what is wrong.
  if (verdict.problems->front().priority == Priority::high) verdict.pass = false;
  return verdict;
}

void checkChecks(const Options& options, Check& check) {
  for (std::size_t index = 0; index < options.checks.size(); ++index) {
    const auto& [type, matches, tool] = options.checks[index];
    try {
      if (type) check.context.validate(Json(*type), nullptr);
      if (matches) check.context.validate(patternType(*matches), nullptr);
    } catch (const ToolError& error) {
      check.faults.push_back({error.what(), {"checks", index, type ? "type" : "matches"}});
    }
    if (tool && std::ranges::find(check.tools, *tool) == check.tools.end()) {
      check.faults.push_back({"the agent has no tool " + *tool + suggestion(*tool, check.tools),
                              {"checks", index, "tool"}});
    }
  }
}

}  // namespace reflect
