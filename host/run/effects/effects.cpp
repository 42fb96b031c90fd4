// The effects of docs/abi.md: from a strategy's items to the parts that do the work, and back.
#include <algorithm>
#include <list>

#include <mortise/text.hpp>

#include "agent/tool_policy.hpp"
#include "base/random.hpp"
#include "run/context/ledger.hpp"
#include "run/effects/frame.hpp"
#include "run/effects/retrieval.hpp"
#include "run/effects/selection.hpp"
#include "run/grounding/urls.hpp"
#include "run/messages.hpp"
#include "run/policy/learning.hpp"
#include "run/services/notes.hpp"

namespace mortise::run {
namespace {

using journal::itemKey;

constexpr std::int64_t max_hits = 1000;
constexpr std::size_t seed_length = 32;

/// It moves the parts out of `completed`.
abi::OrError<abi::Reply> replyItem(Completed& completed) {
  if (!completed.error.empty()) return abi::ItemError{std::move(completed.error)};
  abi::Reply item{completed.value ? writeJson(*completed.value) : std::move(completed.reply.text)};
  for (model::ToolCall& call : completed.reply.calls) {
    item.calls.push_back({std::move(call.id), std::move(call.name), Json(call.arguments)});
  }
  item.value = std::move(completed.value);
  return item;
}

abi::CallResult resultItem(const journal::Result& result) {
  const journal::ResultNotes& notes = result;
  return {notes,          result.text,
          result.failed,  result.ran,
          result.unknown, result.json ? std::optional(parseJson(result.text)) : result.value};
}

abi::OrError<abi::SubRunResult> answerItem(const Answer& answer, const EvidenceLog& evidence) {
  if (answer.failure) return abi::ItemError{answer.failure->message};
  return abi::SubRunResult{answer.text, answer.unconfirmed, evidence.items,
                           std::ranges::any_of(evidence.items, &abi::Evidence::wrote)};
}

/// `has_read` is whether an earlier call of the same step has read something.
void addResult(const model::ToolCall& call, const journal::Result& result, bool has_read,
               model::Transcript& transcript) {
  model::ToolResult shown = shownResult(result);
  shown.premature = has_read && result.reason == journal::Refusal::ungrounded;
  transcript.addResult(call, std::move(shown));
  // The error of a routine may refer to the ledger for the rest of its deeds.
  if (result.failed && !result.deeds.empty()) transcript.noteHandle(true);
}

void addEvidence(const Call& call, EvidenceLog& evidence) {
  const CallState& state = call.state;
  if (!state.admitted) return;
  evidence.add(
      {.origin = fmt::format("{}({})", state.tool, shorten(writeJson(state.arguments), 500)),
       .text = state.result.text,
       .failed = state.result.failed,
       .ran = state.result.ran,
       .wrote = state.result.ran && (!call.onlyReads() || !state.result.deeds.empty()),
       .no_hits = state.result.no_hits,
       .detail = state.result.detail});
}

}  // namespace

std::string Frame::complete(const Batch& batch) {
  std::vector<Completion> completions;
  std::vector<Chat*> chats;
  std::list<Chat> forks;
  for (const abi::CompleteItem& item : batch.items<abi::CompleteItem>()) {
    completions.push_back(completionFor(item));
    // Of several items on one transcript, only the first can keep its reply there.
    Chat* chat = &chatAt(item.transcript);
    const bool keeps = item.keep && std::ranges::count(chats, chat) == 0;
    chats.push_back(keeps ? chat : &forks.emplace_back(*chat));
  }

  std::vector<Completed> outcomes(chats.size());
  forEach(chats.size(), [&](std::size_t index) {
    outcomes[index] = run::complete(run_, task_.agent(), itemKey(batch.key, index), *chats[index],
                                    completions[index]);
  });
  for (const Chat* chat : chats) {
    // A blank transcript, such as a critic's, gets no messages. So its reply is no sign that the
    // model which makes the calls has heard one.
    if (chat->listens || !has_listened_)
      task_.heard = std::max(task_.heard.value_or(0), chat->heard);
    has_listened_ |= chat->listens;
  }
  std::vector<abi::OrError<abi::Reply>> replies;
  for (Completed& completed : outcomes) {
    if (!completed.reply.calls.empty()) constrained_ = completed.reply.constrained;
    if (!completed.error.empty()) model_failure_ = completed.error;
    replies.push_back(replyItem(completed));
  }
  return encodeText(replies);
}

Completion Frame::completionFor(const abi::CompleteItem& item) const {
  Completion completion{
      .role = item.model.value_or(task_.role), .temperature = item.temperature, .stop = item.stop};
  if (!item.type.is_null()) completion.type = loader::readType(item.type);

  const bool all = item.tools == true;
  const bool adds = item.ask_user || !item.routines.empty();
  if (all && !adds) {
    completion.offer = task_.tools;
  } else if (all || item.tools.is_array() || adds) {
    std::vector<const agent::Tool*> tools =
        task_.chooseTools(all ? std::nullopt : std::optional(decodeJson<abi::Names>(item.tools)));
    for (const auto& [signature, strategy] : item.routines)
      tools.push_back(&task_.agent().routine(signature, strategy));
    if (item.ask_user) tools.push_back(&agent::questionTool());
    completion.offer = &task_.agent().offer(std::move(tools));
  }
  return completion;
}

std::string Frame::call(const Batch& batch) {
  Chat* chat = batch.transcript ? &chatAt(*batch.transcript) : nullptr;
  const auto items = batch.items<abi::CallItem>();
  std::vector<CallRequest> requests;
  const Author its_model = constrained_ ? Author::constrained_model : Author::model;
  Author author = Author::strategy;
  for (const auto& [id, name, arguments, by_operator] : items) {
    if (arguments.is_string()) author = its_model;
    requests.push_back({.name = name,
                        .arguments = arguments.is_null() ? "{}" : toText(arguments),
                        .by_operator = by_operator && !arguments.is_string() && !begun_by_exposed_,
                        .heard = by_operator ? std::nullopt : task_.heard,
                        .transcript = chat ? &chat->transcript : nullptr});
  }
  const agent::Offer& all = task_.has_cuts ? task_.tools->withReader() : *task_.tools;
  const agent::Offer& offer = chat && chat->offer ? *chat->offer : all;
  const std::vector<Call> calls =
      gate_.pass(batch.key, offer, requests, author, batch.evidence.exposure);

  std::vector<abi::CallResult> results;
  bool has_read = false;
  for (const Call& call : calls) {
    const journal::Result& result = call.state.result;
    if (const std::string& id = items[results.size()].id; chat && !id.empty()) {
      addResult({id, call.request->name}, result, has_read, chat->transcript);
    }
    has_read |= call.onlyReads() && !result.failed;
    takeIn(call, chat, batch.evidence);
    abi::CallResult& item = results.emplace_back(resultItem(result));
    item.from_model = call.tool && call.tool->delegates();
    item.superseded = result.reason == journal::Refusal::superseded;
  }
  countRefusals(chat, calls, author);
  return encodeText(results);
}

/// A strategy may make the calls of one transcript with a fork of it, or with none. So a call bears
/// on others than `chat`.
void Frame::takeIn(const Call& call, const Chat* chat, EvidenceLog& evidence) {
  const std::scoped_lock lock(taking_in_);
  if (mayNeedSelection(task_)) {
    for (Chat& each : chats_) followCall(call.state, each.shortlist);
  }
  addEvidence(call, evidence);
  got_cut_result_ |= call.state.result.size != 0;
  for (std::string& deed : deedsOf(call.state, call.onlyReads())) {
    for (Chat& each : chats_) {
      if (!chat || each.transcript.size() == chat->transcript.size()) each.transcript.addDeed(deed);
    }
    evidence.deeds.push_back(std::move(deed));
  }
}

loader::Outcome Frame::runRoutine(Call& call) {
  const agent::Strategy strategy = task_.agent().strategies().choose(call.tool->routine);
  EvidenceLog evidence{.exposure = call.within};
  const std::shared_ptr<void> handing_back(nullptr, [&](void* /*none*/) {
    call.within = std::move(evidence.exposure);
    call.deeds = std::move(evidence.deeds);
  });
  try {
    Task task = task_.narrowed({.task = writeJson(call.state.arguments)}, call.key);
    const model::Transcript* caller = call.request->transcript;
    task.has_cuts |= caller && caller->showsHandles(caller->trim());
    Answer answer = Frame(run_, std::move(task), strategy, evidence).perform();
    if (!answer.failure) return loader::Outcome::ofText(std::move(answer.text));
    return loader::Outcome::failure(loader::Status::failed, std::move(answer.failure->message));
  } catch (const OutOfBudget& out) {
    return loader::Outcome::failure(loader::Status::failed, messages::pastLimit(out.limit));
  }
}

/// Holds a model whose calls are all refused, step after step, to `limits.corrections`.
void Frame::countRefusals(Chat* chat, std::span<const Call> calls, Author author) {
  std::int64_t& refused_in_a_row = chat ? chat->refused_in_a_row : refused_in_a_row_;
  if (!allRefused(calls)) {
    refused_in_a_row = 0;
    return;
  }
  if (author == Author::strategy || run_.budget().outOfCalls()) return;
  const std::int64_t corrections = run_.limits().corrections;
  if (author == Author::constrained_model && refused_in_a_row >= corrections) {
    // Such a model cannot speak while it has a call in mind, so it gets a last request.
    throw OutOfBudget{{"corrections", corrections},
                      chat && chat->answers_run ? std::optional(*chat) : std::nullopt};
  }
  countRefusal(refused_in_a_row, run_.limits(), calls.front().state.result.text);
}

std::string Frame::ask(const Batch& batch) {
  const agent::Tool& tool = agent::questionTool();
  std::vector<CallRequest> requests;
  for (const abi::AskItem& item : batch.items<abi::AskItem>()) {
    requests.push_back({tool.name(), encodeText(item)});
  }
  std::vector<abi::OrError<abi::UserAnswer>> answers;
  for (const Call& call : question_gate_.pass(batch.key, task_.agent().offer({&tool}), requests,
                                              Author::strategy, batch.evidence.exposure)) {
    const journal::Result& result = call.state.result;
    takeIn(call, nullptr, batch.evidence);
    if (result.failed) {
      answers.emplace_back(abi::ItemError{result.text});
    } else {
      answers.emplace_back(abi::UserAnswer{result.value ? toText(*result.value) : result.text});
    }
  }
  return encodeText(answers);
}

std::string Frame::retrieve(const Batch& batch) {
  std::vector<Query> queries;
  for (const auto& [text, top, sources] : batch.items<abi::RetrieveItem>()) {
    queries.push_back({.text = text,
                       .top = std::clamp<std::int64_t>(top.value_or(default_hits), 1, max_hits),
                       .sources = task_.chooseSources(sources)});
    for (const agent::Source* source : queries.back().sources) run_.addUsed(source->instance);
  }
  std::vector<journal::Retrieval> found(queries.size());
  forEach(queries.size(), [&](std::size_t index) {
    const std::string key = itemKey(batch.key, index);
    // The calls of a search that is over are only marked as recalled: its entry has all they gave.
    for (std::size_t item = 0; item < queries[index].sources.size(); ++item) {
      run_.journal().recall(itemKey(key + '/' + std::to_string(item), 0),
                            journal::CallHeader::effect);
    }
    found[index] = once<journal::Retrieval>(key, [&] {
      passSearches(key, queries[index], batch.evidence.exposure);
      journal::Retrieval fresh = run::retrieve(run_, task_.bindings->agent(), key, queries[index]);
      fresh.query = queries[index].text;
      return fresh;
    });
  });
  const bool exposed = !batch.evidence.exposure.empty();
  for (std::size_t index = 0; index < found.size(); ++index) {
    addSources(batch.evidence.exposure,
               learnFromSearch(run_, found[index], queries[index].sources, exposed));
    for (const journal::Hit& hit : found[index].hits) {
      batch.evidence.add({fmt::format("{} ({})", hit.title, hit.source), hit.text});
    }
  }
  return encodeText(found);
}

/// Whether any rule may stand in the way of a search, or of its hits.
bool Frame::needsGate(const agent::Tool& search, const JsonObject& arguments,
                      const Exposure& exposure) const {
  const bool may_leak = !exposure.empty() && !urlsIn(*search.parameters, arguments).empty();
  const Policies policies = task_.bindings->policies();
  return search.hasPolicy() || may_leak || anySees(policies, Stage::call) ||
         anySees(policies, Stage::result) ||
         (run_.edited() && agent::underPolicyOf(*run_.edited(), search).hasPolicy());
}

/// Where a rule bears on it, a strategy's search is a call to the source's search tool. Each source
/// keeps its own key, so that a policy which changes during a pause moves none.
void Frame::passSearches(const std::string& key, Query& query, const Exposure& exposure) {
  const JsonObject arguments{{"query", query.text}};
  for (std::size_t index = 0; index < query.sources.size(); ++index) {
    const agent::Tool& tool = *query.sources[index]->search;
    const std::string own_key = key + '/' + std::to_string(index);
    const bool has_begun =
        !run_.journal().recall(itemKey(own_key, 0), journal::CallHeader::effect).empty();
    if (!has_begun && !needsGate(tool, arguments, exposure)) continue;
    const CallRequest request{tool.name(), writeJson(arguments), query.top};
    Exposure own = exposure;  // the branch learns of the hits from the search's own entry
    const std::vector<Call> calls =
        Gate(run_, *task_.bindings)
            .pass(own_key, task_.agent().offer({&tool}), {&request, 1}, Author::strategy, own);
    query.gated[query.sources[index]] = calls.front().state.result;
  }
}

std::string Frame::runStrategies(const Batch& batch) {
  const auto items = batch.items<abi::RunItem>();
  std::vector<Answer> answers(items.size());
  std::vector<abi::OrError<abi::SubRunResult>> results(items.size());
  forEach(items.size(), batch.evidence, [&](std::size_t index, EvidenceLog& evidence) {
    answers[index] = runStrategy(itemKey(batch.key, index), items[index], evidence);
    results[index] = answerItem(answers[index], evidence);
  });
  for (const Answer& answer : answers) {
    heard_below_ = std::max(heard_below_, answer.heard);
    const auto& failure = answer.failure;
    if (failure && failure->kind == ErrorKind::model) model_failure_ = failure->message;
  }
  return encodeText(results);
}

/// A sub-run is performed again on every resume, from its own entries. Those at `key` itself are
/// there for people to read, and to notice another strategy in its place.
Answer Frame::runStrategy(const std::string& key, const abi::RunItem& item, EvidenceLog& evidence) {
  using journal::SubRunAnswer;
  using journal::SubRunStart;
  const agent::Strategy strategy = task_.agent().strategies().choose(item.strategy);
  Task task = task_.narrowed(item, key);
  run_.grounds().add(Origin::hearsay, item.task.value_or(""));
  run_.grounds().add(Origin::hearsay, item.instructions);
  const auto start =
      once<SubRunStart>(key, [&] { return SubRunStart{strategy.name, shorten(task.text, 500)}; });
  if (start.strategy != strategy.name) journal::diverge(key, start.strategy, strategy.name);

  Answer answer = Frame(run_, std::move(task), strategy, evidence).perform();
  once<SubRunAnswer>(key, [&] {
    return answer.failure ? SubRunAnswer{.error = answer.failure->message}
                          : SubRunAnswer{.text = answer.text};
  });
  return answer;
}

std::string Frame::notes(const Batch& batch) {
  std::vector<journal::NotesRead> outcomes;
  for (const abi::NoteItem& item : batch.items<abi::NoteItem>()) {
    outcomes.push_back(once<journal::NotesRead>(itemKey(batch.key, outcomes.size()), [&] {
      // Nobody is asked about a note, and later runs would take it for their own thought.
      const bool only_reads = !item.get.is_null() || !item.list.is_null();
      if (!only_reads && !batch.evidence.exposure.empty())
        return journal::NotesRead{.withheld = true};
      return performNoteStep(run_.handle()->notes(), noteSpace(), item);
    }));
  }
  return encodeText(outcomes);
}

std::string Frame::clock(const Batch& batch) {
  std::vector<journal::ClockReading> readings;
  while (readings.size() < batch.items<Json>().size()) {
    readings.push_back(once<journal::ClockReading>(itemKey(batch.key, readings.size()), [] {
      return journal::ClockReading{store::now().time_since_epoch(), randomId(seed_length)};
    }));
  }
  return encodeText(readings);
}

std::string Frame::step(const Batch& batch) {
  JsonArray outcomes;
  for (const journal::Step& item : batch.items<journal::Step>()) {
    once<journal::Step>(itemKey(batch.key, outcomes.size()), [&] { return item; });
    outcomes.push_back(JsonObject());
  }
  return writeJson(outcomes);
}

}  // namespace mortise::run
