#include "loader/relay.hpp"

#include <condition_variable>
#include <mutex>
#include <optional>
#include <stop_token>
#include <utility>

#include "base/concurrency/threads.hpp"

namespace mortise::loader {
namespace {

/// The services that the strategy's thread sees, and the caller's side of them.
class Handover final : public Services {
 public:
  explicit Handover(Cancellation cancellation) : cancellation_(std::move(cancellation)) {}

  Outcome request(std::string_view operation, const Json& input) override {
    const std::scoped_lock one_at_a_time(asking_);
    std::unique_lock lock(mutex_);
    asked_ = {operation, &input};
    wakeOtherSide(lock);
    changed_.wait(lock, [&] { return answer_ || abandoned_; });
    if (!answer_) return Outcome::failure(Status::stopped, "the run is stopping");
    return *std::exchange(answer_, std::nullopt);
  }

  bool cancelled() const override { return cancellation_.requested(); }

  void finish(Outcome outcome) {
    std::unique_lock lock(mutex_);
    outcome_ = std::move(outcome);
    wakeOtherSide(lock);
  }

  /// Answers requests until the strategy has returned, or the run is cancelled.
  Outcome serve(Services& services) {
    // Not Cancellation::wait, which wakes a waiter while an inner lock is still held.
    const std::stop_callback on_stop(cancellation_.token, [&] {
      std::unique_lock lock(mutex_);
      wakeOtherSide(lock);
    });
    const auto has_news = [&] {
      return asked_ || outcome_ || cancellation_.token.stop_requested();
    };
    std::unique_lock lock(mutex_);
    do {
      changed_.wait_until(lock, cancellation_.deadline, has_news);
      if (outcome_) return std::move(*outcome_);
      if (!asked_) break;
      const auto [operation, input] = *std::exchange(asked_, std::nullopt);
      lock.unlock();
      Outcome answer = answerRequest(services, operation, *input);
      lock.lock();
      answer_ = std::move(answer);
      wakeOtherSide(lock);
    } while (!cancellation_.requested());
    abandoned_ = true;
    wakeOtherSide(lock);
    return Outcome::failure(Status::lost, "it was given up on");
  }

 private:
  /// Without the lock, or the woken thread would go straight back to sleep on it.
  void wakeOtherSide(std::unique_lock<std::mutex>& lock) {
    lock.unlock();
    changed_.notify_all();
    lock.lock();
  }

  const Cancellation cancellation_;
  std::mutex asking_;
  std::mutex mutex_;  // guards all below
  std::condition_variable changed_;
  std::optional<std::pair<std::string_view, const Json*>> asked_;
  std::optional<Outcome> answer_;
  std::optional<Outcome> outcome_;
  bool abandoned_ = false;
};

class Relay final : public Plugin {
 public:
  explicit Relay(std::shared_ptr<Plugin> strategy) : strategy_(std::move(strategy)) {}

  Outcome invoke(std::string_view operation, std::string_view json, Services& services) override {
    if (operation != "run") return strategy_->invoke(operation, json, services);
    const auto handover = std::make_shared<Handover>(services.limits().cancellation);
    runInBackground([strategy = strategy_, handover, input = std::string(json)]() mutable {
      Outcome outcome = Outcome::failure(Status::failed, "it let an exception escape");
      try {
        outcome = strategy->invoke("run", input, *handover);
      } catch (...) {  // NOLINT(bugprone-empty-catch): the outcome says so
      }
      strategy.reset();  // so that its owner destroys it, unless it was given up on
      handover->finish(std::move(outcome));
    });
    return handover->serve(services);
  }

 private:
  std::shared_ptr<Plugin> strategy_;
};

}  // namespace

std::unique_ptr<Plugin> withRelay(std::unique_ptr<Plugin> strategy) {
  return std::make_unique<Relay>(std::move(strategy));
}

}  // namespace mortise::loader
