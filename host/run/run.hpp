// A run while this process is working on it: all that its branches share.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "agent/spec/agent_spec.hpp"
#include "journal/journal.hpp"
#include "journal/tree.hpp"
#include "manifest/secrets/masking.hpp"
#include "model/model.hpp"
#include "run/budget.hpp"
#include "run/context/files.hpp"
#include "run/context/handles.hpp"
#include "run/context/inbox.hpp"
#include "run/gate/attempts.hpp"
#include "run/grounding/grounding.hpp"
#include "run/policy/prerequisites.hpp"
#include "run/policy/quotas.hpp"
#include "run/request.hpp"

namespace mortise::run {

/// Unwinds a branch that waits for a decision.
struct Paused {};

/// Unwinds a branch of a replay that needs something which the journal does not have.
struct EndOfJournal {
  std::string key;
  std::string wanted;
};

/// The part of a run that a call may hold on to, even after it has been abandoned.
class RunHandle {
 public:
  RunHandle(std::string id, Request request, manifest::Secrets secrets,
            std::shared_ptr<store::Store> notes, Observer observer)
      : id_(std::move(id)),
        request_(std::move(request)),
        secrets_(std::move(secrets)),
        notes_(std::move(notes)),
        observed_(observer != nullptr),
        observer_(std::move(observer)) {}

  const std::string& id() const { return id_; }
  const Request& request() const { return request_; }
  const manifest::Secrets& secrets() const { return secrets_; }
  store::Store& notes() const { return *notes_; }
  bool observed() const { return observed_; }

  void emit(const Event& event);
  void emit(std::string_view key, const Notice& notice) { emit({.key = key, .notice = &notice}); }

  /// No event is delivered after this.
  void close();

 private:
  std::string id_;
  Request request_;
  manifest::Secrets secrets_;
  std::shared_ptr<store::Store> notes_;
  bool observed_;
  std::mutex mutex_;
  Observer observer_;  // guarded by mutex_
};

/// An answer that its model did not finish, in case the run ends because of it.
struct StoppedAnswer {
  FinishReason reason = FinishReason::length;
  std::string message;  ///< of the failure that it caused
  std::string text;
};

/// What a job that may add to its run has beside the journal. All of it must outlive the Run.
struct Ownership {
  store::Claim& claim;
  const Quotas& quotas;
  const agent::AgentSpec* edited = nullptr;  ///< the agent as it is now, if that has changed
};

class Run {
 public:
  /// With no `owner` it is a replay: it answers from `records`, and does nothing new.
  Run(std::shared_ptr<RunHandle> handle, store::Store& store, const manifest::Limits& limits,
      std::vector<Record> records, const Ownership* owner);

  const std::shared_ptr<RunHandle>& handle() const { return handle_; }
  const manifest::Limits& limits() const { return limits_; }
  const agent::AgentSpec* edited() const { return owner_ ? owner_->edited : nullptr; }
  const Quotas& quotas() const { return owner_->quotas; }
  store::Store& store() const { return store_; }
  std::size_t postCount() const { return owner_ ? owner_->claim.postCount() : 0; }
  Handles& handles() { return handles_; }
  Files& files() { return files_; }
  Inbox& inbox() { return inbox_; }
  Attempts& attempts() { return attempts_; }
  journal::Journal& journal() { return journal_; }
  Budget& budget() { return budget_; }
  Grounds& grounds() { return grounds_; }
  Grounding& grounding() { return grounding_; }
  Prerequisites& prerequisites() { return prerequisites_; }
  const Cancellation& cancellation() const { return cancellation_; }

  bool replaying() const { return owner_ == nullptr; }

  /// Call it before doing anything that the journal does not have. It throws if the run must stop.
  void goLive(const std::string& key, std::string_view wanted);

  /// Commits entries and charges, all or none. Then it counts the entries, and tells the observer.
  void record(std::span<Record> records, store::Durability durability = store::Durability::process,
              std::span<const store::Charge> charges = {});
  void record(Record one) { record(std::span(&one, 1)); }

  /// The journal's entry at `key`, or else a new one with what `produce` gives.
  template <typename Kind>
  Kind recordOnce(const std::string& key, const std::function<Kind()>& produce) {
    for (const Record* recalled : journal_.recall(key, Kind::effect)) {
      if (const Kind* recorded = recalled->as<Kind>()) return *recorded;
    }
    if (replaying()) throw EndOfJournal{key, fmt::format("a `{}`", Kind::effect)};
    Record fresh{key, produce()};
    record({&fresh, 1});
    return std::get<Kind>(std::move(fresh.entry));
  }

  /// Stops every branch at once. The first reason holds.
  void stop(const Error& reason);

  /// The real reason for `error`, which may be only a branch's reaction to a stop.
  Error reasonFor(const Error& error) const;

  /// Of the model in a role of the agent at a route.
  model::Session& session(std::string_view route, std::string_view role);

  void addStopped(StoppedAnswer answer);

  /// The one that caused the failure with this message, if one did.
  std::optional<StoppedAnswer> stoppedBy(std::string_view message) const;

  void addPending(Pending pending);
  std::vector<Pending> pending() const;

  /// The instances to tell when the run ends.
  void addUsed(const std::shared_ptr<loader::Instance>& instance);
  std::set<std::shared_ptr<loader::Instance>> used() const;

 private:
  std::shared_ptr<RunHandle> handle_;
  store::Store& store_;
  const Ownership* owner_;
  manifest::Limits limits_;
  journal::Journal journal_;
  Attempts attempts_{journal_.records()};
  Budget budget_;
  Grounds grounds_;
  Grounding grounding_{grounds_};
  Prerequisites prerequisites_;
  Handles handles_{store_};
  Files files_{journal_.records()};
  Inbox inbox_{*this};
  Clock::time_point began_;  // as if the run had never paused
  std::stop_source stopper_;
  Cancellation cancellation_;

  mutable std::mutex mutex_;  // guards all below
  std::optional<Error> reason_;
  std::map<std::pair<std::string, std::string>, model::Session> sessions_;
  std::vector<Pending> pending_;
  std::vector<StoppedAnswer> stopped_;
  std::set<std::shared_ptr<loader::Instance>> used_;
};

}  // namespace mortise::run
