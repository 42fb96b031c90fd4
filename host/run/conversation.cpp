#include "run/conversation.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include <mortise/text.hpp>

#include "run/context/inbox.hpp"
#include "run/context/ledger.hpp"
#include "run/gate/outcome.hpp"
#include "run/policy/exposure.hpp"
#include "run/stored_forms.hpp"

namespace mortise::run {
namespace {

constexpr std::size_t max_turns = 200;
constexpr std::size_t max_kept_turn_bytes = 32 * mebibyte;

model::ToolResult resultSoFar(const CallState& call) {
  if (call.phase == CallState::Phase::finished) {
    return shownResult(call.result);
  }
  const CallOutcome outcome =
      call.may_have_run
          ? CallOutcome::failed(Ran::unknown, "its turn stopped before it gave a result.")
          : CallOutcome::failed(Ran::no, "it was left waiting for a person.");
  return {model::Content(renderForModel(call.tool, outcome)), true};
}

/// About how much memory a turn takes.
std::size_t bytesOf(const ConversationTurn& turn) {
  std::size_t bytes = kibibyte + turn.input.size() + turn.report.answer.value_or("").size();
  bytes += turn.attached.content.text().size();
  for (const model::Image& image : turn.attached.content.images()) bytes += image.base64.size();
  for (const KeyedCall& call : turn.calls) {
    bytes += sizeof call + writeJson(call.state.arguments).size() + call.state.result.text.size();
    for (const model::Image& image : call.state.result.images) bytes += image.base64.size();
  }
  return bytes;
}

ConversationTurn readTurn(store::Store& store, const store::RunRecord& record) {
  using journal::ToolSelection;
  const std::vector<Record> records = journal::readRecords(
      store, record.id,
      {journal::CallHeader::effect, ToolSelection::effect, journal::Attached::effect,
       journal::Message::effect, journal::Summary::entry_kind});
  const Request request = requestOf(record);
  ConversationTurn turn{request.input, journal::callsIn(records), reportOf(record)};
  turn.messages = messagesIn(records);
  for (const Record& each : records) {
    if (const auto* how = each.as<journal::Attached>())
      turn.attached = showAttachments(store, request, *how);
    const auto* summary = each.as<journal::Summary>();
    if (summary && !summary->turns.empty() && !summary->turns.back().empty())
      turn.summary = *summary;
  }
  for (const Attachment& file : request.attachments)
    turn.report.exposed_by.push_back(file.source());
  if (record.status == store::Status::running || record.status == store::Status::interrupted) {
    // Its report may be from before all that it has read.
    std::ranges::move(sourcesIn(journal::readRecords(store, record.id)),
                      std::back_inserter(turn.report.exposed_by));
  }
  for (KeyedCall& call : turn.calls) call.state.result.value.reset();  // no model is shown that
  const auto selection = std::ranges::find(records, ToolSelection::entry_kind, &Record::key);
  if (selection != records.end()) turn.selected = selection->as<ToolSelection>()->tools;
  return turn;
}

/// Whether `text` is what a chat client was told of the run: its answer, its question, or its id
/// while it waited for approval.
bool isSaidBy(std::string_view text, const Report& report) {
  // A streamed answer begins with what the model said on its way there.
  const auto ends_with = [&](std::string_view end) { return trim(text).ends_with(trim(end)); };
  return (report.answer && ends_with(*report.answer)) ||
         text.find(report.run) != std::string_view::npos ||
         std::ranges::any_of(report.pending, [&](const Pending& pending) {
           return pending.kind == PendingKind::question && ends_with(pending.question);
         });
}

/// A run spans one turn of a client's history, and one more for each question that was answered.
bool gaveLastAnswer(store::Store& store, const store::RunRecord& record,
                    std::span<const PastTurn> history) {
  if (!isSaidBy(history.back().answer, reportOf(record))) return false;
  const Request asked = requestOf(record);
  const std::size_t earlier = asked.history.size();
  if (earlier >= history.size() || asked.input != history[earlier].input ||
      !std::ranges::equal(asked.history, history.first(earlier))) {
    return false;
  }
  const std::span<const PastTurn> own = history.subspan(earlier);
  if (own.size() == 1) return true;
  const std::vector<PastTurn> turns = turnsWithin(store, asked);
  return own.size() <= turns.size() && std::ranges::equal(own, std::span(turns).first(own.size()),
                                                          {}, &PastTurn::input, &PastTurn::input);
}

/// `calls` counts those of the whole conversation.
void addCalls(const ConversationTurn& turn, const agent::Offer& tools, std::size_t& calls,
              model::Transcript& transcript) {
  std::vector<std::string> routines;  // finished ones, whose results stand for their own calls
  for (const auto& [key, state] : turn.calls) {
    const auto is_within = [&own = key](const std::string& routine) {
      return own.starts_with(routine);
    };
    if (!state.admitted || !state.agent.empty() || std::ranges::any_of(routines, is_within))
      continue;
    if (state.routine && state.phase == CallState::Phase::finished) routines.push_back(key + '/');
    // Nine letters and digits make an id that every server accepts.
    const model::ToolCall call{fmt::format("past{:05}", ++calls), state.tool,
                               writeJson(state.arguments)};
    transcript.add({.calls = {call}});
    transcript.addResult(call, resultSoFar(state));
    const agent::Tool* tool = tools.withReader().find(state.tool);
    for (std::string& deed : deedsOf(state, tool && tool->effect == manifest::Effect::read)) {
      transcript.addDeed(std::move(deed));
    }
  }
}

void dropSummarised(const Conversation& turns, std::span<const TurnStart> starts,
                    model::Transcript& transcript) {
  constexpr std::size_t least_ledger_bytes = 600;
  for (const auto& turn : std::views::reverse(turns)) {
    if (!turn->summary) continue;
    const journal::Summary& summary = *turn->summary;
    const auto start = std::ranges::find(starts, summary.turns.back(), &TurnStart::run);
    if (start == starts.end()) return;
    // A summary of a turn that has been forgotten is not used. But in a conversation that is longer
    // than a run sees, the oldest are missing for that reason.
    const std::span<const TurnStart> present(starts.begin(), std::next(start));
    std::span<const std::string> covered = summary.turns;
    if (starts.size() >= max_turns)
      covered = covered.last(std::min(covered.size(), present.size()));
    if (!std::ranges::equal(covered, present, {}, {}, &TurnStart::run)) return;
    model::Trim trim{.first = std::min(start->step + summary.steps_of_turn, transcript.task()),
                     .summary = summary.text};
    trim.ledger = ledgerOf(transcript, trim, std::max(summary.text.size(), least_ledger_bytes));
    transcript.setTrim(std::move(trim));
    return;
  }
}

}  // namespace

Conversation Conversations::before(const Request& request) {
  Conversation turns;
  for (const auto& [input, answer] : request.history) {
    turns.push_back(std::make_shared<const ConversationTurn>(ConversationTurn{
        .input = input, .report = {.status = store::Status::done, .answer = answer}}));
  }
  if (request.conversation.empty()) return turns;
  const std::vector<store::RunRecord> own = store_.list({.id = request.id}, 1, store::Detail::none);
  if (own.empty()) return turns;  // it was forgotten during a replay
  const store::RunFilter filter{.scope = request.scope,
                                .conversation = request.storedConversation(),
                                .number_below = own.front().number};
  std::vector<store::RunRecord> newest_first =
      store_.list(filter, max_turns + 1, store::Detail::none);
  const bool has_more = newest_first.size() > max_turns;
  if (has_more) newest_first.pop_back();

  const std::size_t oldest = turns.size();
  for (const store::RunRecord& record : std::views::reverse(newest_first))
    turns.push_back(turnOf(record));
  // Here a summary may cover turns that are out of sight, so only its erasure shows that one of
  // them was forgotten.
  for (std::size_t back = 0; newest_first.size() == max_turns && back < max_turns; ++back) {
    auto& turn = turns[turns.size() - 1 - back];
    if (turn->summary) turn = readAndKeep(newest_first[back]);
    if (turn->summary) break;
  }
  if (has_more) {
    ConversationTurn marked = *turns[oldest];
    marked.input = fmt::format("{}\n\n{}", model::turns_removed, marked.input);
    turns[oldest] = std::make_shared<const ConversationTurn>(std::move(marked));
  }
  return turns;
}

Conversation Conversations::since(const Request& request) {
  Conversation turns;
  if (request.conversation.empty()) return turns;
  for (const store::RunRecord& own : store_.list({.id = request.id}, 1, store::Detail::none)) {
    const auto newest_first = store_.list({.scope = own.scope, .conversation = own.conversation},
                                          max_turns, store::Detail::none);
    for (const store::RunRecord& record : std::views::reverse(newest_first)) {
      const bool overlaps = record.number > own.number || record.updated > own.created;
      if (overlaps && record.id != own.id) turns.push_back(turnOf(record));
    }
  }
  return turns;
}

std::shared_ptr<const ConversationTurn> Conversations::turnOf(const store::RunRecord& record) {
  std::unique_lock lock(mutex_);
  const auto known = ended_.find({record.id, record.number, record.created});
  if (known != ended_.end()) return known->second;
  lock.unlock();
  return readAndKeep(record);
}

std::shared_ptr<const ConversationTurn> Conversations::readAndKeep(const store::RunRecord& record) {
  const std::optional<store::RunRecord> whole = inWhole(store_, record);
  if (!whole)
    throw Error(ErrorKind::outage,
                "a turn of the conversation was forgotten while it was being read");
  auto turn = std::make_shared<const ConversationTurn>(readTurn(store_, *whole));
  if (!turn->report.ended()) return turn;

  const std::size_t bytes = bytesOf(*turn);
  const std::scoped_lock lock(mutex_);
  ended_bytes_ += bytes;
  if (ended_bytes_ > max_kept_turn_bytes) {
    ended_.clear();  // those in use are soon read again
    ended_bytes_ = bytes;
  }
  return ended_[{record.id, record.number, record.created}] = turn;
}

std::vector<PastTurn> turnsWithin(store::Store& store, const Request& request) {
  std::vector<PastTurn> turns{{.input = request.input}};
  std::map<std::string, std::string> questions;  // by the call's key
  for (const Record& record :
       journal::readRecords(store, request.id, {journal::CallHeader::effect})) {
    if (const auto* wait = record.as<journal::Wait>())
      questions[record.key] = wait->pending.question;
    const auto* decision = record.as<journal::Decision>();
    if (!decision || decision->verdict != Verdict::answer) continue;
    turns.back().answer = questions[record.key];
    turns.push_back({.input = toText(decision->value)});
  }
  return turns;
}

bool hasEarlierTurn(store::Store& store, const Request& request) {
  if (request.conversation.empty()) return !request.history.empty();
  return !store
              .list({.scope = request.scope, .conversation = request.storedConversation()}, 1,
                    store::Detail::none)
              .empty();
}

std::vector<std::string> sourcesBehindHistory(store::Store& store, const Request& request,
                                              const agent::Agent& agent) {
  if (request.history.empty() || agent.untrustedSources().empty()) return {};
  std::set<std::string> inputs;
  for (const PastTurn& turn : request.history) inputs.insert(briefOf(turn.input));
  const store::RunFilter filter{.scope = request.scope, .agent = agent.manifest().name};
  std::optional<Exposure> exposure;
  for (const store::RunRecord& brief : store.list(filter, max_turns, store::Detail::brief)) {
    if (!inputs.contains(briefOf(requestOf(brief).input))) continue;
    const std::optional<store::RunRecord> record = inWhole(store, brief);
    if (!record || !gaveLastAnswer(store, *record, request.history)) continue;
    addSources(exposure ? *exposure : exposure.emplace(), reportOf(*record).exposed_by);
  }
  return listSources(exposure.value_or(Exposure{"the chat's earlier answers"}));
}

std::vector<TurnStart> addConversation(const Conversation& turns, const agent::Offer& tools,
                                       model::Transcript& transcript) {
  std::vector<TurnStart> starts;
  std::size_t calls = 0;
  for (const auto& shared : turns) {
    const ConversationTurn& turn = *shared;
    starts.push_back({turn.report.run, transcript.size() - 1});
    transcript.addUser(turn.input);
    turn.attached.addTo(transcript);
    addCalls(turn, tools, calls, transcript);
    for (const std::string& message : turn.messages) addMessage(message, transcript);
    std::string answer = turn.report.answer.value_or("");
    if (turn.report.finish_reason && !answer.empty())
      answer += "\n\n(This answer was stopped before its end.)";
    transcript.addAssistant(!answer.empty() ? answer
                                            : fmt::format("(No answer: this turn's status is {}.)",
                                                          nameOf(turn.report.status)));
  }
  transcript.addTask("");
  dropSummarised(turns, starts, transcript);
  return starts;
}

}  // namespace mortise::run
