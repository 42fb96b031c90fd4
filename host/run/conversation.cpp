#include "run/conversation.hpp"

#include <algorithm>
#include <ranges>

#include "run/entry_kinds.hpp"
#include "run/messages.hpp"

namespace mortise::run {
namespace {

constexpr std::size_t max_turns = 200;

CallResult resultSoFar(const CallState& call) {
  if (call.phase == CallState::Phase::finished) return call.result;
  const bool may_have_run = call.phase == CallState::Phase::started ||
                            call.pending.kind == PendingKind::unknown_outcome ||
                            call.pending.kind == PendingKind::external;
  if (may_have_run) {
    return {.text = fmt::format("Error: {} was started, and its outcome is unknown.", call.tool),
            .failed = true};
  }
  return {.text = messages::notRun(call.tool, "it was left waiting for a person."), .failed = true};
}

}  // namespace

std::vector<ConversationTurn> readConversation(store::Store& store, const Request& request,
                                               std::optional<std::int64_t> before) {
  std::vector<ConversationTurn> turns;
  for (const Json& turn : request.history) {
    turns.push_back({.input = std::string(textField(turn, "input")),
                     .report = {.status = store::Status::done,
                                .answer = std::string(textField(turn, "answer"))}});
  }
  if (request.conversation.empty()) return turns;
  const store::RunFilter filter{
      .scope = request.scope, .conversation = request.conversation, .number_below = before};
  const std::vector<store::RunRecord> newest_first = store.list(filter, max_turns);
  for (const store::RunRecord& record : std::views::reverse(newest_first)) {
    const std::vector<Record> records = readRecords(store, record.id);
    const auto selection = std::ranges::find(records, entry::tools, &Record::key);
    turns.push_back({.input = std::string(textField(parseJson(record.start), "input")),
                     .calls = callsIn(records),
                     .report = reportOf(record)});
    if (selection != records.end()) turns.back().selected = textsField(selection->body, "tools");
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
      const CallResult result = resultSoFar(state);
      transcript.add({.calls = {call}});
      transcript.addResult(call, {model::Content(result.text, result.images), result.failed});
    }
    const std::string answer = turn.report.answer.value_or("");
    transcript.addAssistant(!answer.empty() ? answer
                                            : fmt::format("(No answer: this turn's status is {}.)",
                                                          store::nameOf(turn.report.status)));
  }
}

}  // namespace mortise::run
