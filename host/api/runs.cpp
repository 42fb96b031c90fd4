#include "api/runs.hpp"

#include <future>

#include "base/concurrency/threads.hpp"
#include "base/log.hpp"

namespace mortise::api {
namespace {

JsonObject eventOf(const std::string& run, std::string_view kind, Json body) {
  JsonObject event{{"run", run}, {"kind", kind}};
  event["body"] = std::move(body);
  return event;
}

}  // namespace

Runs::Runs(KeepAlive keep_alive, std::shared_ptr<store::Store> store, run::Runner::Loader loader)
    : keep_alive_(std::move(keep_alive)), runner_(std::move(store), nullptr, std::move(loader)) {}

run::Report Runs::perform(const Turn& turn) {
  {
    const std::scoped_lock lock(mutex_);
    enter(turn.run);
  }
  run::Report report;
  try {
    report = work(turn, nullptr);
  } catch (...) {
    leave(turn.run, std::nullopt);
    throw;
  }
  leave(turn.run, std::nullopt);
  return report;
}

void Runs::launch(Turn turn) {
  const std::string id = turn.run;
  {
    const std::scoped_lock lock(mutex_);
    if (const auto busy = active_.find(id); busy != active_.end() && turn.may_queue) {
      busy->second.queued.push_back(std::move(turn));
      return;
    }
    if (active_.size() >= max_in_background) {
      throw Error(ErrorKind::limit, "{} runs are under way, which is the most", active_.size());
    }
    enter(id);
  }
  const auto began = std::make_shared<std::promise<std::optional<run::Failure>>>();
  auto heard = began->get_future();
  try {
    workInBackground(std::move(turn), [began](std::optional<run::Failure> failure) {
      began->set_value(std::move(failure));
    });
  } catch (...) {
    leave(id, std::nullopt);
    throw;
  }
  if (const auto failure = heard.get()) throw Error(failure->kind, "{}", failure->message);
}

void Runs::cancel(const std::string& id) {
  std::unique_lock lock(mutex_);
  const auto found = active_.find(id);
  if (found == active_.end()) {
    lock.unlock();
    runner_.cancel(id);
    return;
  }
  found->second.cancelled = true;
  const std::stop_source interrupt = found->second.interrupt;
  lock.unlock();
  // A run that is not claimed just now cannot hear the store. It is interrupted, and then ended.
  if (!runner_.store().requestCancel(id)) interrupt.request_stop();
}

void Runs::close() {
  std::vector<std::stop_source> interrupts;
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    for (const auto& [id, activity] : active_) interrupts.push_back(activity.interrupt);
  }
  for (const std::stop_source& interrupt : interrupts) interrupt.request_stop();
  mailbox_.close();
}

void Runs::enter(const std::string& id) {
  if (closed_) throw Error(ErrorKind::interrupted, "the host is closed");
  if (!active_.try_emplace(id).second) {
    throw Error(ErrorKind::conflict, "run {} is being worked on; wait, or cancel it", id);
  }
}

void Runs::leave(const std::string& id, std::optional<JsonObject> mail) {
  std::unique_lock lock(mutex_);
  // Under the lock, so that whoever reads it finds the run free, and no later turn overtakes it.
  if (mail) mailbox_.putEnd(std::move(*mail));
  Activity& activity = active_.at(id);
  if (activity.queued.empty()) {
    const bool cancelled = activity.cancelled;
    active_.erase(id);
    lock.unlock();
    if (cancelled) endIfResumable(id);  // the word may have come just after the turn ended
    return;
  }
  Turn next = std::move(activity.queued.front());
  activity.queued.pop_front();
  lock.unlock();
  try {
    workInBackground(next, nullptr);
  } catch (const std::system_error&) {
    serve(next, nullptr);  // out of threads, and a decision must not be lost
  }
}

run::Report Runs::work(const Turn& turn, std::function<void()> began) {
  std::unique_lock lock(mutex_);
  const Activity& activity = active_.at(turn.run);
  run::Controls controls{.interrupt = activity.interrupt.get_token(), .began = std::move(began)};
  lock.unlock();
  if (turn.steps) {
    controls.observer = [&](const run::Event& step) {
      JsonObject event = eventOf(turn.run, step.kind(), step.body());
      event["key"] = step.key;
      if (turn.listener) {
        notify(*turn.listener, "event", std::move(event));
      } else {
        mailbox_.putStep(std::move(event));
      }
    };
  }
  run::Report report = turn.work(runner_, controls);

  lock.lock();
  const bool cancelled = activity.cancelled;
  lock.unlock();
  return cancelled && !report.ended() ? runner_.cancel(turn.run) : report;
}

void Runs::endIfResumable(const std::string& id) {
  try {
    if (!run::reportOf(runner_.find(id)).ended()) runner_.cancel(id);
  } catch (const Error& error) {
    logAt(LogLevel::warning, "run {} could not be cancelled: {}", id, error.what());
  }
}

void Runs::workInBackground(Turn turn, Acknowledge acknowledge) {
  runInBackground([self = shared_from_this(), turn = std::move(turn),
                   acknowledge = std::move(acknowledge)] { self->serve(turn, acknowledge); });
}

void Runs::serve(const Turn& turn, Acknowledge acknowledge) {
  const auto began = [&] {
    if (acknowledge) std::exchange(acknowledge, nullptr)(std::nullopt);
  };
  JsonObject end;
  try {
    end = eventOf(turn.run, "report", toJson(work(turn, began)));
    began();  // a resume that had nothing to do never said so
  } catch (const std::exception& error) {
    if (acknowledge) {
      leave(turn.run, std::nullopt);
      acknowledge(run::failureOf(error));
      return;
    }
    end = eventOf(turn.run, "error", encodeJson(run::failureOf(error)));
  }
  if (turn.listener) {
    leave(turn.run, std::nullopt);
    notify(*turn.listener, "event", std::move(end));
  } else {
    leave(turn.run, std::move(end));
  }
}

}  // namespace mortise::api
