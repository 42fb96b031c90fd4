#include "run/supervisor/runner.hpp"

#include <mortise/text.hpp>

#include "base/log_fields.hpp"
#include "base/random.hpp"
#include "journal/entries.hpp"
#include "run/effects/execution.hpp"
#include "run/gate/dispatch.hpp"

namespace mortise::run {
namespace {

using store::Status;

constexpr std::size_t run_id_length = 12;
constexpr std::size_t max_input_bytes = 16 * mebibyte;
constexpr std::size_t max_name_bytes = 256;
constexpr std::chrono::seconds time_to_cancel{10};

void checkRequest(const Request& request) {
  if (request.tool.empty() && trim(request.input).empty()) {
    throw Error(ErrorKind::usage, "the input is empty; say what the agent should do");
  }
  if (request.input.size() > max_input_bytes) {
    throw Error(ErrorKind::usage,
                "the input is larger than {}; let the agent search or read such a text as a file",
                formatSize(max_input_bytes));
  }
  if (request.scope.size() > max_name_bytes || request.conversation.size() > max_name_bytes) {
    throw Error(ErrorKind::usage, "the name of a scope or a conversation has at most {} bytes",
                max_name_bytes);
  }
}

void checkNotEnded(const Report& report) {
  if (!report.ended()) return;
  throw Error(ErrorKind::conflict, "run {} has already ended, with the status {}", report.run,
              nameOf(report.status));
}

Error cancelledError() {
  return Error(ErrorKind::cancelled, "the run was cancelled");
}

/// Throws if a replay, which gave `replayed` or ran off the `end` of the journal, did otherwise
/// than the run that was `recorded`.
void checkReplay(const journal::Journal& journal, const Report& recorded,
                 const std::optional<Report>& replayed, const EndOfJournal& end) {
  if (replayed && replayed->error && replayed->error->kind == ErrorKind::divergence) {
    throw Error(ErrorKind::divergence, "{}", replayed->error->message);
  }
  if (const Record* skipped = journal.firstUnrecalled()) {
    journal::diverge(skipped->key, fmt::format("a `{}`", journal::effectOf(skipped->entry)),
                     "nothing");
  }
  if (recorded.status != Status::done) return;
  if (!replayed) journal::diverge(end.key, "nothing", end.wanted);
  if (replayed->answer != recorded.answer) {
    const auto quoted = [](const Report& report) {
      return writeJson(Json(shorten(report.answer.value_or(""), 200)));
    };
    journal::diverge("the answer", quoted(recorded), quoted(*replayed));
  }
}

}  // namespace

/// All that is read and checked before a run is touched.
struct Runner::Setup {
  std::string id;
  Request request;
  Bindings bindings;
  std::vector<ConversationTurn> conversation;
  std::vector<Record> records;
};

Runner::Runner(std::shared_ptr<store::Store> store, std::shared_ptr<store::Store> notes,
               Loader loader)
    : store_(std::move(store)),
      notes_(notes ? std::move(notes) : store_),
      loader_(std::move(loader)) {
  if (loader_) return;
  loader_ = [](manifest::AgentSource source, agent::Keys keys) {
    return agent::Agent::load(std::move(source), keys);
  };
}

Report Runner::start(const agent::AgentPtr& agent, const Request& request,
                     const Controls& controls) {
  checkRequest(request);
  const std::string date = today();
  Setup setup{.id = request.id.empty() ? newRunId() : request.id,
              .request = request,
              .bindings = Bindings(agent::Agent::latest(agent), request.context, date),
              .conversation = readConversation(*store_, request, std::nullopt)};
  setup.request.today = date;
  remember(agent);
  const auto claim = store_->create({.id = setup.id,
                                     .scope = request.scope,
                                     .agent = agent->manifest().name,
                                     .conversation = request.conversation,
                                     .manifest = agent->snapshot(),
                                     .start = writeJson(encodeJson(setup.request))});
  if (controls.began) claim->append({}, store::Durability::machine);
  return work(setup, *claim, controls);
}

Report Runner::resume(const std::string& id, const std::optional<Decision>& decision,
                      const Controls& controls) {
  const store::RunRecord record = find(id);
  Report report = reportOf(record);
  checkNotEnded(report);
  if (record.status == Status::running) {
    throw Error(ErrorKind::conflict, "run {} is being worked on elsewhere; wait, or cancel it", id);
  }
  if (record.status == Status::paused && !decision) return report;

  Setup setup = setUp(record, agent::Agent::latest(agentFor(record.manifest)));
  std::vector<store::Entry> entries;
  if (decision) {
    const Record& decided =
        setup.records.emplace_back(recordDecision(*decision, setup.records, setup.bindings));
    entries.push_back(journal::toStored(decided));
  } else if (setup.request.served) {
    entries.push_back(journal::toStored({"", journal::Pickup(), store::now()}));
  }
  const auto claim = store_->claim(record, entries);
  return work(setup, *claim, controls);
}

Report Runner::replay(const std::string& id, const std::vector<std::string>& overrides) {
  const store::RunRecord record = find(id);
  manifest::AgentSource source = agent::sourceFromSnapshot(record.manifest);
  source.overrides.insert(source.overrides.end(), overrides.begin(), overrides.end());
  const auto agent = loader_(std::move(source), agent::Keys::optional);
  Setup setup = setUp(record, agent);
  Run run(std::make_shared<RunHandle>(id, setup.request, agent->secrets(), notes_, nullptr),
          agent->manifest().limits, std::move(setup.records), nullptr);

  std::optional<Report> replayed;
  EndOfJournal end;
  try {
    replayed = execute(run, Task::whole(setup.bindings, setup.conversation, setup.request.input));
  } catch (const EndOfJournal& reached) {
    end = reached;
  }
  Report report = reportOf(record);
  try {
    checkReplay(run.journal(), report, replayed, end);
  } catch (const Error& error) {
    report = {.run = id, .status = Status::failed, .error = Failure{error.kind(), error.what()}};
  }
  report.usage = run.budget().usage();
  return report;
}

Report Runner::cancel(const std::string& id) {
  const Cancellation patience = Cancellation().within(time_to_cancel);
  store::RunRecord record = find(id);
  checkNotEnded(reportOf(record));
  // The owner may pause or die before it hears, so watch until the run is nobody's.
  while (record.status == Status::running) {
    store_->requestCancel(id);
    if (!patience.sleep(Duration(20))) {
      throw Error(ErrorKind::conflict, "the owner of run {} was told, and has not yet stopped", id);
    }
    record = find(id);
  }
  Report report = reportOf(record);
  if (report.status == Status::cancelled) return report;
  checkNotEnded(report);

  return end(record, Status::cancelled, {ErrorKind::cancelled, cancelledError().what()});
}

Report Runner::end(const store::RunRecord& record, Status status, Failure reason) {
  Report report{.run = record.id, .status = status, .error = std::move(reason)};
  report.usage = usageOf(journal::readRecords(*store_, record.id));
  store_->claim(record, {})->release(report.status, writeJson(toJson(report)));
  return report;
}

store::RunRecord Runner::find(const std::string& id) const {
  if (auto record = store_->find(id)) return std::move(*record);
  throw Error(ErrorKind::not_found, "there is no run {} in this store; `mortise runs` lists them",
              shorten(id, 60));
}

Runner::Setup Runner::setUp(const store::RunRecord& record, agent::AgentPtr agent) const {
  const Request request = requestOf(record);
  return {.id = record.id,
          .request = request,
          .bindings = Bindings(std::move(agent), request.context, request.today),
          .conversation = readConversation(*store_, request, record.number),
          .records = journal::readRecords(*store_, record.id)};
}

void Runner::remember(const agent::AgentPtr& agent) {
  const std::scoped_lock lock(mutex_);
  if (agents_.insert_or_assign(agent->snapshot(), agent).second) {
    std::erase_if(agents_, [](const auto& known) { return known.second.expired(); });
  }
}

agent::AgentPtr Runner::agentFor(const std::string& snapshot) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(agents_, [](const auto& known) { return known.second.expired(); });
  agent::AgentPtr agent = agents_[snapshot].lock();
  if (!agent) agent = loader_(agent::sourceFromSnapshot(snapshot), agent::Keys::required);
  agents_[snapshot] = agent;
  return agent;
}

Report Runner::work(Setup& setup, store::Claim& claim, const Controls& controls) const {
  const LogFields in_log({{"run", setup.id}});
  const agent::AgentPtr& agent = setup.bindings.agent();
  const auto handle = std::make_shared<RunHandle>(setup.id, setup.request, agent->secrets(), notes_,
                                                  controls.observer);
  Run run(handle, agent->manifest().limits, std::move(setup.records), &claim);
  const std::stop_callback on_cancel(claim.cancelRequested(), [&] { run.stop(cancelledError()); });
  const std::stop_callback on_interrupt(controls.interrupt, [&] {
    run.stop(Error(ErrorKind::interrupted, "the run was interrupted"));
  });
  if (controls.began) controls.began();

  Report report =
      execute(run, Task::whole(setup.bindings, setup.conversation, setup.request.input));
  handle->close();
  if (setup.request.served && report.error && report.error->kind == ErrorKind::store) {
    report.status = Status::interrupted;
  }
  try {
    claim.release(report.status, writeJson(toJson(report)));
  } catch (const Error& error) {
    // An answer or a pause that is not on disk must not be acknowledged.
    return {.run = report.run,
            .status = Status::failed,
            .error = Failure{error.kind(), error.what()},
            .usage = report.usage};
  }
  if (report.ended()) announceEnd(run, agent, report.status);
  return report;
}

std::string newRunId() {
  return randomId(run_id_length);
}

}  // namespace mortise::run
