// A strategy's life, and the operations that are no effects. effects.cpp has the rest.
#include "run/effects/frame.hpp"

#include <algorithm>

#include <mortise/text.hpp>

#include "base/concurrency/threads.hpp"
#include "base/log_fields.hpp"
#include "run/effects/selection.hpp"
#include "types/print/print.hpp"
#include "types/schema/to_schema.hpp"

namespace mortise::run {
namespace {

using loader::Outcome;

constexpr std::size_t max_batch = 1000;
constexpr std::size_t max_evidence_bytes = 16 * mebibyte;
constexpr std::size_t max_transcripts = 10'000;

const Json& batchItems(const Json& input, std::string_view name) {
  if (arrayField(input, name).size() > max_batch) {
    throw Error(ErrorKind::usage, "a batch has at most {} items", max_batch);
  }
  return field(input, name);
}

/// How much a reason to stop outranks the others of its batch.
int gravity(const std::exception_ptr& reason) {
  if (!reason) return 0;
  try {
    std::rethrow_exception(reason);
  } catch (const Paused&) {
    return 1;
  } catch (const EndOfJournal&) {
    return 2;
  } catch (const OutOfBudget&) {
    return 3;
  } catch (...) {
    return 4;
  }
}

/// Whether the strategy asked for something that makes no sense, and so may be told.
bool isStrategysFault(const Error& error) {
  return error.kind() == ErrorKind::usage || error.kind() == ErrorKind::manifest;
}

/// The result that a call of `chat`'s last reply brought to the fork with which it was made. Its
/// images and its handle never cross to a strategy, so one that edits a result cannot hand them
/// back.
model::ToolResult resultFromForks(const Chat& chat, const model::ToolCall& call,
                                  const std::deque<Chat>& chats) {
  const std::size_t last = chat.transcript.size() - 1;
  const auto& calls = chat.transcript.at(last).calls;
  const auto found = std::ranges::find(calls, call.id, &model::ToolCall::id);
  if (found == calls.end()) return {};
  const auto index = static_cast<std::size_t>(found - calls.begin());
  for (const Chat& other : chats) {
    const model::Transcript& fork = other.transcript;
    if (fork.size() <= last || &fork.at(last - 1) != &chat.transcript.at(last - 1)) continue;
    const model::Step& step = fork.at(last);
    // A fork from before the reply has the same past, but may have had a reply of its own.
    if (index >= step.results.size() || step.calls[index] != *found) continue;
    if (!step.results[index].failed) return step.results[index];
  }
  return {};
}

std::string runInput(const Task& task, const agent::Offer& tools, const agent::Strategy& strategy,
                     const Request& request) {
  const bool follows_up = request.follows_up && task.agent().route().empty();
  JsonArray sources;
  for (const agent::Source* source : task.sources) sources.emplace_back(source->name);
  return fmt::format(
      R"({{"options":{},"task":{},"tools":{},"sources":{},"roles":{},"follows_up":{}}})",
      strategy.options, writeJson(Json(task.text)), tools.listing(), writeJson(sources),
      writeJson(toJsonArray(task.agent().roles())), follows_up);
}

}  // namespace

void EvidenceLog::add(abi::Evidence item) {
  bytes += item.text.size();
  if (bytes > max_evidence_bytes) item.text = shorten(item.text, kibibyte);
  items.push_back(std::move(item));
}

Frame::Frame(Run& run, Task task, const agent::Strategy& strategy, EvidenceLog& evidence)
    : RunServices(
          {run.handle(), task.bindings->agent(), strategy.name, task.key, run.cancellation()}),
      run_(run),
      task_(std::move(task)),
      strategy_(strategy),
      evidence_(evidence),
      begun_by_exposed_(!task_.key.empty() && !evidence.exposure.empty()),
      gate_(run, *task_.bindings, std::bind_front(&Frame::runRoutine, this)),
      question_gate_(run, *task_.bindings) {}

Answer Frame::perform() {
  if (mayNeedSelection(task_)) {
    using journal::ToolSelection;
    const auto select = [&] { return ToolSelection{selectFor(task_, run_.cancellation())}; };
    const std::string key = task_.keyOf(std::string(ToolSelection::entry_kind));
    task_.shortlist = agent::Shortlist(once<ToolSelection>(key, select).tools);
  }
  const agent::Offer& listed = task_.shortlist.choose(*task_.tools, task_.agent().maxOffered());
  const Outcome outcome = strategy_.instance->plugin().invoke(
      "run", runInput(task_, listed, strategy_, run_.handle()->request()), *this);
  // An exception cannot cross the ABI, so it was kept while the strategy unwound itself.
  if (stop_) std::rethrow_exception(stop_);
  if (outcome.ok()) {
    const Json json = outcome.json();
    return {.text = std::string(textField(json, "answer")),
            .unconfirmed = flagField(json, "unconfirmed"),
            .heard = task_.heard};
  }
  run_.cancellation().check();  // which may be why it was given up on
  const std::string reason = outcome.text();
  if (outcome.status == loader::Status::transient &&
      strategy_.instance->plugin().enforcesDeadline()) {
    throw Error(ErrorKind::outage, "the strategy {} {}", strategy_.name, reason);
  }
  if (outcome.status == loader::Status::fatal || outcome.status == loader::Status::lost) {
    throw Error(ErrorKind::plugin, "{}: {}", strategy_.name, reason);
  }
  if (!model_failure_.empty() && reason.find(model_failure_) != std::string::npos) {
    return {.failure = Failure{ErrorKind::model, model_failure_}};
  }
  return {.failure = Failure{ErrorKind::plugin, fmt::format("{}: {}", strategy_.name, reason)}};
}

Outcome Frame::request(std::string_view operation, const Json& input) {
  if (const Effect effect = findEffect(operation)) {
    return unlessStopped([&] { return performEffect(effect, input); });
  }
  if (operation == "together") return unlessStopped([&] { return performTogether(input); });
  if (operation == "transcript") return newTranscript(decodeJson<abi::TranscriptOptions>(input));
  if (operation == "append") return append(decodeJson<abi::Message>(input));
  if (operation == "attempt") return beginAttempt();
  if (operation == "writes") return countWrites();
  if (operation == "tool") return describeTool(input);
  return RunServices::request(operation, input);
}

Frame::Effect Frame::findEffect(std::string_view operation) {
  if (operation == "complete") return &Frame::complete;
  if (operation == "call") return &Frame::call;
  if (operation == "ask") return &Frame::ask;
  if (operation == "retrieve") return &Frame::retrieve;
  if (operation == "run") return &Frame::runStrategies;
  if (operation == "notes") return &Frame::notes;
  if (operation == "step") return &Frame::step;
  if (operation == "clock") return &Frame::clock;
  return nullptr;
}

Outcome Frame::unlessStopped(const std::function<std::string()>& work) {
  if (!stop_) {
    try {
      std::string json = work();
      task_.has_cuts |= got_cut_result_;
      // A workflow has no model of its own, but may make calls with what its sub-runs have written.
      if (!has_listened_) task_.heard = std::max(task_.heard, heard_below_);
      return {.parts = {{loader::PartKind::json, std::move(json)}}};
    } catch (const Error& error) {
      if (isStrategysFault(error)) throw;
      stop_ = std::current_exception();
    } catch (...) {
      stop_ = std::current_exception();
    }
  }
  return Outcome::failure(loader::Status::stopped, "the run is pausing or stopping");
}

std::string Frame::nextKey() {
  return task_.keyOf(std::to_string(effects_++));
}

std::string Frame::performEffect(Effect effect, const Json& input) {
  const Batch batch{nextKey(), batchItems(input, "items"), evidence_,
                    findField(input, "transcript")};
  return R"({"items":)" + (this->*effect)(batch) + '}';
}

/// Each effect has the key that it would have had alone. These four share only the evidence, and
/// what `takeIn` changes under its lock.
std::string Frame::performTogether(const Json& input) {
  std::vector<std::string_view> names;
  std::vector<std::string> keys;
  for (const std::string_view name : {"call", "retrieve", "ask", "run"}) {
    const Json& batch = batchItems(input, name);
    if (!batch.is_array() || batch.get_array().empty()) continue;
    names.push_back(name);
    keys.push_back(nextKey());
  }
  std::vector<std::string> members(names.size());
  forEach(names.size(), evidence_, [&](std::size_t index, EvidenceLog& evidence) {
    const Effect effect = findEffect(names[index]);
    const Batch batch{keys[index], field(input, names[index]), evidence};
    members[index] = fmt::format(R"("{}":{})", names[index], (this->*effect)(batch));
  });
  return '{' + join(members, ",") + '}';
}

void Frame::forEach(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::vector<std::exception_ptr> reasons(count);
  runTogether(count, [&](std::size_t index) {
    const LogFields in_log({{"run", run_.handle()->id()}});
    try {
      work(index);
    } catch (const Error& error) {
      // After an outage the other branches finish what they can, so that a resume has less to do.
      if (error.kind() != ErrorKind::outage && !isStrategysFault(error)) run_.stop(error);
      reasons[index] = std::current_exception();
    } catch (...) {
      reasons[index] = std::current_exception();
    }
  });
  const auto gravest = std::ranges::max_element(reasons, {}, gravity);
  if (gravest != reasons.end() && *gravest) std::rethrow_exception(*gravest);
}

void Frame::forEach(std::size_t count, EvidenceLog& whole,
                    const std::function<void(std::size_t, EvidenceLog&)>& work) {
  std::vector<EvidenceLog> logs(count, {.exposure = whole.exposure});
  const auto keep_logs = [&] {
    for (EvidenceLog& evidence : logs) {
      for (abi::Evidence& item : evidence.items) whole.add(std::move(item));
      std::ranges::move(evidence.deeds, std::back_inserter(whole.deeds));
      whole.exposure.merge(evidence.exposure);
    }
  };
  try {
    forEach(count, [&](std::size_t index) { work(index, logs[index]); });
  } catch (...) {
    keep_logs();
    throw;
  }
  keep_logs();
}

Chat& Frame::chatAt(const Json& handle) {
  const std::int64_t* index = handle.if_int64();
  if (!index || *index < 0 || *index >= std::ssize(chats_)) {
    throw Error(ErrorKind::usage, "{} is not a transcript's handle", writeJson(handle));
  }
  return chats_[static_cast<std::size_t>(*index)];
}

Outcome Frame::newTranscript(const abi::TranscriptOptions& options) {
  if (chats_.size() >= max_transcripts) {
    throw Error(ErrorKind::usage, "a strategy has at most {} transcripts", max_transcripts);
  }
  run_.grounds().add(Origin::hearsay, options.task.value_or(""));
  run_.grounds().add(Origin::hearsay, options.instructions);
  chats_.push_back(options.from.is_number() ? chatAt(options.from) : task_.openChat(options));
  return Outcome::ofJson(JsonObject{{"transcript", chats_.size() - 1}});
}

Outcome Frame::append(abi::Message message) {
  auto& [transcript, role, text, id, name, failed] = message;
  Chat& chat = chatAt(transcript);
  if (role == "user") {
    run_.grounds().add(Origin::hearsay, text);
    chat.transcript.addUser(std::move(text));
  } else if (role == "assistant") {
    chat.transcript.addAssistant(std::move(text));
  } else if (role == "tool") {
    const model::ToolCall call{id, name};
    const model::ToolResult made = resultFromForks(chat, call, chats_);
    chat.transcript.addResult(call,
                              {.content = model::Content(std::move(text), made.content.images()),
                               .failed = failed,
                               .handle = made.handle,
                               .size = made.size});
    if (!failed) chat.refused_in_a_row = 0;
  } else {
    throw Error(ErrorKind::usage, "a message's role is user, assistant or tool");
  }
  return {};
}

Outcome Frame::beginAttempt() {
  run_.attempts().begin(task_.keyOf(std::to_string(effects_)));
  return {};
}

Outcome Frame::countWrites() const {
  return Outcome::ofJson(
      JsonObject{{"writes", std::ranges::count(evidence_.items, true, &abi::Evidence::wrote)}});
}

Outcome Frame::describeTool(const Json& input) const {
  const agent::Tool* tool = task_.tools->find(textField(input, "name"));
  if (!tool) throw Error(ErrorKind::usage, "there is no tool {} here", textField(input, "name"));
  return Outcome::ofJson(JsonObject{{"signature", types::printSignature(tool->signature)},
                                    {"parameters", types::toSchema(*tool->signature.parameters)}});
}

}  // namespace mortise::run
