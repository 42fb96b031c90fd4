// Taking a strategy through its journal again, with nothing new done.
#include <mortise/text.hpp>

#include "base/log.hpp"
#include "run/effects/execution.hpp"
#include "run/gate/dispatch.hpp"
#include "run/supervisor/supervisor.hpp"

namespace mortise::run {
namespace {

class Replay {
 public:
  Replay(const store::RunRecord& record, const agent::AgentPtr& agent, std::vector<Record> records,
         store::Store& store, std::shared_ptr<store::Store> notes, Conversations& conversations)
      : run_(std::make_shared<RunHandle>(record.id, requestOf(record), agent->secrets(),
                                         std::move(notes), nullptr),
             store, agent->manifest().limits, std::move(records), nullptr) {
    const Request& request = run_.handle()->request();
    try {
      replayed_ = execute(run_, Bindings(agent::forRun(agent, request.values()), request.values()),
                          [&] { return conversations.before(request); });
    } catch (const EndOfJournal& reached) {
      end_ = reached;
    }
  }

  Run& run() { return run_; }

  /// Throws if the strategy did otherwise than in the run that was `recorded`.
  void checkAgainst(const Report& recorded) {
    if (replayed_ && replayed_->error && replayed_->error->kind == ErrorKind::divergence) {
      throw Error(ErrorKind::divergence, "{}", replayed_->error->message);
    }
    if (const Record* skipped = run_.journal().firstUnrecalled()) {
      journal::diverge(skipped->key, fmt::format("a `{}`", journal::effectOf(skipped->entry)),
                       "nothing");
    }
    if (recorded.status != store::Status::done) return;
    if (!replayed_) journal::diverge(end_.key, "nothing", end_.wanted);
    if (replayed_->answer != recorded.answer) {
      const auto quoted = [](const Report& report) {
        return writeJson(Json(shorten(report.answer.value_or(""), 200)));
      };
      journal::diverge("the answer", quoted(recorded), quoted(*replayed_));
    }
  }

 private:
  Run run_;
  std::optional<Report> replayed_;  // nothing if it ran off the end of the journal
  EndOfJournal end_;
};

}  // namespace

Report Supervisor::replay(const std::string& id, const std::vector<std::string>& overrides) {
  const store::RunRecord record = find(id);
  const agent::AgentPtr agent = agents_.restoreApart(record.manifest, overrides);
  Replay replay(record, agent, journal::readRecords(*store_, id), *store_, options_.notes,
                conversations_);
  Report report = reportOf(record);
  try {
    replay.checkAgainst(report);
  } catch (const Error& error) {
    report = {.run = id, .status = store::Status::failed, .error = failureOf(error)};
  }
  report.usage = replay.run().budget().usage();
  return report;
}

/// For a run that ends with no job. A replay finds the instances that it used.
void Supervisor::announceEndOf(const store::RunRecord& record, store::Status status) try {
  std::vector<Record> records = journal::readRecords(*store_, record.id);
  if (records.empty()) return;
  const agent::AgentPtr agent = agents_.restore(record.manifest, agent::Keys::optional);
  Replay replay(record, agent, std::move(records), *store_, options_.notes, conversations_);
  announceEnd(replay.run(), agent, status);
} catch (const Error& error) {
  logAt(LogLevel::warning, "the plugins of run {} were not told that it has ended: {}", record.id,
        error.what());
}

}  // namespace mortise::run
