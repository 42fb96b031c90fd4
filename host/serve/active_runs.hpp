#pragma once

#include <functional>
#include <future>

#include "serve/events/feed.hpp"
#include "serve/telemetry/monitor.hpp"

namespace mortise::serve {

/// The runs that this process is working on. Each has a thread of its own, so that it depends on no
/// client. Any number of threads may use this.
class ActiveRuns {
 public:
  using Work = std::function<run::Report(const run::Controls&)>;

  ActiveRuns(store::Store& store, Metrics& metrics, std::size_t most)
      : store_(store), metrics_(metrics), most_(most) {}
  ~ActiveRuns() { drain({.deadline = Clock::now()}); }

  /// Returns once the run is on disk and under way. Throws what `work` threw before that, or a
  /// HttpError if there is no room.
  std::shared_future<run::Report> launch(RunFacts facts, Work work);

  std::size_t count() const;
  bool hasRoom() const;
  Feeds& feeds() { return feeds_; }

  /// Takes no more runs. Those that outlast `patience` are interrupted, to be picked up later.
  void drain(const Cancellation& patience);

  /// Stops when the last run has, after `drain`.
  std::stop_token drained() const { return drained_.get_token(); }

 private:
  struct Job;

  void enter();
  void leave();
  void perform(Job& job);
  run::Report watch(Job& job);

  store::Store& store_;
  Metrics& metrics_;
  Tracer tracer_;
  Feeds feeds_;
  std::size_t most_;
  std::stop_source interrupter_;
  std::stop_source drained_;

  mutable std::mutex mutex_;  // guards all below
  std::condition_variable_any left_;
  std::size_t count_ = 0;
  bool draining_ = false;
};

}  // namespace mortise::serve
