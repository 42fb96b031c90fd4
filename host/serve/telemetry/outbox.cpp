#include "serve/telemetry/outbox.hpp"

#include <condition_variable>
#include <mutex>
#include <utility>

#include "base/concurrency/threads.hpp"

namespace mortise::serve {

struct Outbox::Queue {
  static constexpr std::size_t max_bytes = 16 * mebibyte;
  static constexpr std::chrono::seconds time_to_empty{3};

  std::mutex mutex;  // guards all below
  std::condition_variable changed;
  std::vector<std::string> texts;
  std::size_t bytes = 0;
  std::size_t dropped = 0;
  bool closing = false;
  bool closed = false;

  void deliverAll(Duration gathering, const Deliver& deliver) {
    std::unique_lock lock(mutex);
    for (;;) {
      changed.wait(lock, [this] { return closing || !texts.empty(); });
      changed.wait_for(lock, gathering, [this] { return closing; });
      if (texts.empty()) break;
      const std::vector<std::string> batch = std::exchange(texts, {});
      const std::size_t missing = std::exchange(dropped, 0);
      bytes = 0;
      lock.unlock();
      deliver(batch, missing);
      lock.lock();
    }
    closed = true;
    changed.notify_all();
  }
};

Outbox::Outbox(Duration gathering, Deliver deliver) : queue_(std::make_shared<Queue>()) {
  runInBackground([queue = queue_, gathering, deliver = std::move(deliver)] {
    queue->deliverAll(gathering, deliver);
  });
}

Outbox::~Outbox() {
  std::unique_lock lock(queue_->mutex);
  queue_->closing = true;
  queue_->changed.notify_all();
  queue_->changed.wait_for(lock, Queue::time_to_empty, [this] { return queue_->closed; });
}

void Outbox::post(std::string text) {
  const std::scoped_lock lock(queue_->mutex);
  if (queue_->bytes >= Queue::max_bytes) {
    ++queue_->dropped;
    return;
  }
  queue_->bytes += text.size();
  queue_->texts.push_back(std::move(text));
  if (queue_->texts.size() == 1) queue_->changed.notify_all();
}

}  // namespace mortise::serve
