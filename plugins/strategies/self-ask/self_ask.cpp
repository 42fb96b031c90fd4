// Self-Ask (Press et al., 2022): the model asks itself one follow-up at a time, each is answered by
// a search, and the final answer is composed from those answers.
#include "hops.hpp"
#include "notation.hpp"

namespace {

using mortise::Role;

class SelfAsk {
 public:
  SelfAsk(const mortise::Run& run, const Options& options, const mortise::Prompts& prompts)
      : run_(run), options_(options), prompts_(prompts), hops_(run, options, prompts) {}

  mortise::Answer answer() {
    mortise::Answer first = askUntilAnswered();
    if (first.unconfirmed || !options_.verify) return first;
    // An answer from before a write would tell the user of a world that is gone.
    const std::int64_t writes = run_.writes();
    try {
      const std::optional<Consistency> conflict = hops_.findConflict();
      if (!conflict) return first;
      if (round_ < options_.max_rounds) {
        run_.beginAttempt();
        exchange(finalLine(first.text), hops_.mend(*conflict));
        mortise::Answer second = askUntilAnswered();
        if (!second.unconfirmed || run_.writes() != writes) return second;
      }
    } catch (const mortise::ToolError& error) {  // an answer in doubt is better than none
      if (run_.writes() != writes) throw;
      run_.step("gave_up", error.what());
    }
    return {.text = first.text, .unconfirmed = true};
  }

 private:
  /// The answer is unconfirmed if the rounds run out before the model gives one.
  mortise::Answer askUntilAnswered() {
    ParsedReply parsed;
    while (round_ < options_.max_rounds) {
      ++round_;
      parsed = hops_.leftToModel() ? takeOwnTurn() : takeTurn();
      if (!parsed.final_answer.empty()) return {parsed.final_answer};
    }
    if (!has_spoken_) throw mortise::ToolError("the model gave only empty replies");
    return {.text = bestOf(parsed), .unconfirmed = true};
  }

  /// Only the first follow-up counts: all that comes after it is the model's guess.
  ParsedReply takeTurn() {
    ParsedReply parsed = nextReply();
    const auto asked = std::ranges::find_if(
        parsed.follow_ups, [](const FollowUp& follow_up) { return !follow_up.question.empty(); });
    if (asked == parsed.follow_ups.end()) {
      if (parsed.final_answer.empty()) exchange(parsed.prose, prompts_.fill("format"));
      return parsed;
    }
    exchange(followUpLine(asked->question), mayAsk() ? hops_.follow(asked->question) : "");
    return {};
  }

  /// The model answers its follow-ups as it goes, and may stop at any of them.
  ParsedReply takeOwnTurn() {
    ParsedReply parsed = nextReply();
    if (parsed.follow_ups.empty() && parsed.final_answer.empty()) {
      if (open_question_.empty()) {
        exchange(parsed.prose, prompts_.fill("format"));
        return parsed;
      }
      parsed.follow_ups.push_back({.answer = parsed.prose});
    }
    std::vector<std::string> lines;
    for (const auto& [question, answer] : parsed.follow_ups) {
      if (!question.empty()) lines.push_back(followUpLine(open_question_ = question));
      if (answer.empty() || open_question_.empty()) continue;
      lines.push_back(answerLine(answer));
      hops_.record({std::exchange(open_question_, {}), answer});
    }
    if (parsed.final_answer.empty()) exchange(mortise::join(lines, "\n"), prompts_.fill("go_on"));
    return parsed;
  }

  ParsedReply nextReply() {
    if (!mayAsk()) chat_.append(Role::user, prompts_.fill("must_answer"));
    const mortise::Reply reply = run_.complete(chat_, {.model = options_.model,
                                                       .temperature = 0,
                                                       .stop = stopSequences(hops_.leftToModel()),
                                                       .keep = false});
    has_spoken_ = has_spoken_ || !mortise::trim(reply.text).empty();
    return parseReply(reply.text);
  }

  bool mayAsk() const {
    return round_ < options_.max_rounds && std::ssize(hops_.all()) < options_.max_follow_ups;
  }

  void exchange(std::string_view said, std::string_view told) const {
    chat_.append(Role::assistant, said);
    if (!told.empty()) chat_.append(Role::user, told);
  }

  /// What there is to give when the rounds run out.
  std::string bestOf(const ParsedReply& parsed) const {
    if (!parsed.prose.empty()) return parsed.prose;
    return hops_.all().empty() ? prompts_.fill("nothing_found", {{"failures", ""}})
                               : hops_.all().back().answer;
  }

  mortise::Transcript openChat() const {
    const std::string instructions = prompts_.fill(
        "instructions",
        {{"max_follow_ups", std::to_string(options_.max_follow_ups)},
         {"who_answers", prompts_.fill(hops_.leftToModel() ? "answer_yourself" : "wait")},
         {"ambiguity", hops_.ambiguityRule()},
         {"examples", prompts_.examples("examples", options_.shots)}});
    return prompts_.transcript({.instructions = instructions,
                                .task = prompts_.fill("question", {{"question", run_.task()}}),
                                .typed = false});
  }

  const mortise::Run& run_;
  const Options& options_;
  const mortise::Prompts& prompts_;
  Hops hops_;
  mortise::Transcript chat_ = openChat();
  std::int64_t round_ = 0;
  bool has_spoken_ = false;
  std::string open_question_;  ///< one that the model has yet to answer itself
};

mortise::Answer selfAsk(mortise::Run& run, const Options& options,
                        const mortise::Prompts& prompts) {
  return SelfAsk(run, options, prompts).answer();
}

void checkOptions(const Options& options, mortise::Check& check) {
  if (options.resolver) check.strategies.push_back({"resolver"});
  if (options.filter && !options.resolver && check.sources.empty()) {
    check.warnings.push_back({"it has no effect without a retriever or a resolver", {"filter"}});
  }
}

}  // namespace

MORTISE_STRATEGY(selfAsk, checkOptions)
