#include "run/conversation.hpp"

#include <algorithm>
#include <ranges>

#include "run/gate/outcome.hpp"

namespace mortise::run {
namespace {

constexpr std::size_t max_turns = 200;

model::ToolResult resultSoFar(const CallState& call) {
  if (call.phase == CallState::Phase::finished) {
    return {model::Content(call.result.text, call.result.images), call.result.failed};
  }
  const CallOutcome outcome =
      call.may_have_run
          ? CallOutcome::failed(Ran::unknown, "its turn stopped before it gave a result.")
          : CallOutcome::failed(Ran::no, "it was left waiting for a person.");
  return {model::Content(renderForModel(call.tool, outcome)), true};
}

}  // namespace

std::vector<ConversationTurn> readConversation(store::Store& store, const Request& request,
                                               std::optional<std::int64_t> before) {
  std::vector<ConversationTurn> turns;
  for (const auto& [input, answer] : request.history) {
    turns.push_back({.input = input, .report = {.status = store::Status::done, .answer = answer}});
  }
  if (request.conversation.empty()) return turns;
  const store::RunFilter filter{
      .scope = request.scope, .conversation = request.conversation, .number_below = before};
  const std::vector<store::RunRecord> newest_first = store.list(filter, max_turns);
  for (const store::RunRecord& record : std::views::reverse(newest_first)) {
    const std::vector<Record> records = journal::readRecords(store, record.id);
    turns.push_back({.input = requestOf(record).input,
                     .calls = journal::callsIn(records),
                     .report = reportOf(record)});
    for (const Record& each : records) {
      const auto* selection = each.as<journal::ToolSelection>();
      if (selection && each.key == selection->entry_kind) turns.back().selected = selection->tools;
    }
  }
  return turns;
}

void addConversation(const std::vector<ConversationTurn>& turns, model::Transcript& transcript) {
  std::size_t calls = 0;
  for (const ConversationTurn& turn : turns) {
    transcript.addUser(turn.input);
    for (const auto& [key, state] : turn.calls) {
      if (!state.admitted || !state.agent.empty()) continue;
      // Nine letters and digits make an id that every server accepts.
      const model::ToolCall call{fmt::format("past{:05}", ++calls), state.tool,
                                 writeJson(state.arguments)};
      transcript.add({.calls = {call}});
      transcript.addResult(call, resultSoFar(state));
    }
    const std::string answer = turn.report.answer.value_or("");
    transcript.addAssistant(!answer.empty() ? answer
                                            : fmt::format("(No answer: this turn's status is {}.)",
                                                          nameOf(turn.report.status)));
  }
}

}  // namespace mortise::run
