#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "api/callback.hpp"
#include "api/mailbox.hpp"
#include "run/supervisor/runner.hpp"

namespace mortise::api {

/// One stretch of work on a run: from its start or a resume until it ends or pauses.
struct Turn {
  std::string run;
  std::function<run::Report(run::Runner&, const run::Controls&)> work;
  bool steps = false;      ///< whether anyone wants its events
  Callback listener;       ///< with none, events go to the mailbox
  bool may_queue = false;  ///< behind a turn of the same run
};

/// The runs that a host is working on. Any number of threads may use it.
class Runs : public std::enable_shared_from_this<Runs> {
 public:
  /// Each takes a thread.
  static constexpr std::size_t max_in_background = 10'000;

  Runs(KeepAlive keep_alive, std::shared_ptr<store::Store> store, run::Runner::Loader loader);

  run::Runner& runner() { return runner_; }
  Mailbox& mailbox() { return mailbox_; }

  /// Takes the turn on this thread.
  run::Report perform(const Turn& turn);

  /// Returns once the turn has begun or is queued, and throws what kept it from beginning. A
  /// `report` event ends it, or an `error` if it was queued and then could not begin.
  void launch(Turn turn);

  /// Does not wait for a run of this host, so that its own callbacks may cancel it.
  void cancel(const std::string& id);

  /// Interrupts every run, and refuses new turns.
  void close();

 private:
  struct Activity {
    std::stop_source interrupt;
    bool cancelled = false;
    std::deque<Turn> queued;
  };

  /// Needs mutex_. Throws if the run is already active.
  void enter(const std::string& id);

  /// Gives the run up, or on to the next turn, after putting any `mail` in the mailbox.
  void leave(const std::string& id, std::optional<JsonObject> mail);

  run::Report work(const Turn& turn, std::function<void()> began);
  void endIfResumable(const std::string& id);

  /// `acknowledge` hears that the turn began, or why it did not. A queued turn has none.
  using Acknowledge = std::function<void(std::optional<run::Failure>)>;
  void workInBackground(Turn turn, Acknowledge acknowledge);
  void serve(const Turn& turn, Acknowledge acknowledge);

  KeepAlive keep_alive_;
  run::Runner runner_;
  Mailbox mailbox_;

  std::mutex mutex_;
  std::map<std::string, Activity> active_;  // guarded by mutex_
  bool closed_ = false;                     // guarded by mutex_
};

}  // namespace mortise::api
