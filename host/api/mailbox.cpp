#include "api/mailbox.hpp"

#include <cerrno>

#include <sys/eventfd.h>

#include "base/error.hpp"

namespace mortise::api {

Mailbox::Mailbox() : signal_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!signal_)
    throw Error(ErrorKind::internal, "cannot make an eventfd: {}", describeErrno(errno));
}

void Mailbox::putStep(JsonObject event) {
  const std::scoped_lock lock(mutex_);
  if (events_.size() < max_steps) {
    add(std::move(event));
  } else {
    ++dropped_;
  }
}

void Mailbox::putEnd(JsonObject event) {
  const std::scoped_lock lock(mutex_);
  add(std::move(event));
}

void Mailbox::add(JsonObject event) {
  events_.push_back(std::move(event));
  // The eventfd is raised by the first event, and stays readable until `take` empties the queue.
  if (events_.size() > 1) return;
  eventfd_write(signal_.get(), 1);
  changed_.notify_one();
}

JsonObject Mailbox::take(Duration patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [&] { return !events_.empty() || closed_; });
  eventfd_t ignored = 0;
  if (!events_.empty()) eventfd_read(signal_.get(), &ignored);
  JsonObject taken;
  taken["events"] = std::exchange(events_, JsonArray());
  taken["dropped"] = std::exchange(dropped_, 0);
  return taken;
}

void Mailbox::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

}  // namespace mortise::api
