#include "serve/active_runs.hpp"

#include "base/concurrency/threads.hpp"
#include "serve/http/http.hpp"

namespace mortise::serve {

struct ActiveRuns::Job {
  RunFacts facts;
  Work work;
  std::promise<bool> began;
  bool has_begun = false;
  std::promise<run::Report> report;
};

std::shared_future<run::Report> ActiveRuns::launch(RunFacts facts, Work work) {
  const auto job = std::make_shared<Job>(Job{std::move(facts), std::move(work)});
  std::future<bool> began = job->began.get_future();
  std::shared_future<run::Report> report = job->report.get_future();
  enter();
  try {
    runInBackground([this, job] { perform(*job); });
  } catch (const std::system_error&) {
    leave();
    throw HttpError(429, "busy", "the service is out of threads; try again soon");
  }
  if (!began.get()) report.get();
  return report;
}

std::size_t ActiveRuns::count() const {
  const std::scoped_lock lock(mutex_);
  return count_;
}

bool ActiveRuns::hasRoom() const {
  const std::scoped_lock lock(mutex_);
  return count_ < most_ && !draining_;
}

void ActiveRuns::drain(const Cancellation& patience) {
  const auto all_left = [this] { return count_ == 0; };
  std::unique_lock lock(mutex_);
  draining_ = true;
  patience.wait(left_, lock, all_left);
  lock.unlock();
  interrupter_.request_stop();
  lock.lock();
  left_.wait(lock, all_left);
  lock.unlock();
  drained_.request_stop();
}

void ActiveRuns::enter() {
  const std::scoped_lock lock(mutex_);
  if (draining_) throw HttpError(503, "interrupted", "the service is stopping; try again");
  if (count_ >= most_) {
    throw HttpError(
        429, "busy",
        fmt::format("the service has its --max-runs of {} in flight; try again soon", most_));
  }
  ++count_;
}

void ActiveRuns::leave() {
  const std::scoped_lock lock(mutex_);
  --count_;
  left_.notify_all();
}

/// The run's place is free before its caller hears, who may well start another at once.
void ActiveRuns::perform(Job& job) {
  run::Report report;
  std::exception_ptr failure;
  try {
    report = watch(job);
  } catch (...) {
    failure = std::current_exception();
  }
  job.facts = {};
  job.work = nullptr;
  leave();
  if (failure) {
    job.report.set_exception(failure);
  } else {
    job.report.set_value(std::move(report));
  }
  if (!job.has_begun) job.began.set_value(false);
}

run::Report ActiveRuns::watch(Job& job) {
  const std::string& id = job.facts.request.id;
  const std::shared_ptr<Feed> feed = feeds_.of(id);
  std::optional<Monitor> monitor;
  run::Controls controls{.interrupt = interrupter_.get_token()};
  controls.began = [&] {
    std::vector<run::Record> journal;
    if (!job.facts.is_new) journal = journal::readRecords(store_, id);
    feed->open(journal.size());
    monitor.emplace(metrics_, tracer_, job.facts, journal);
    job.has_begun = true;
    job.began.set_value(true);
  };
  controls.observer = [&](const run::Event& event) {
    feed->add(event);
    monitor->observe(event);
  };
  run::Report report = job.work(controls);
  if (monitor) monitor->finish(report);
  feed->touch();
  return report;
}

}  // namespace mortise::serve
