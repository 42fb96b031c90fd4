#include "serve/events/feed.hpp"

namespace mortise::serve {

void Feed::open(std::size_t position) {
  const std::scoped_lock lock(mutex_);
  position_ = position;
}

void Feed::add(const run::Event& event) {
  constexpr std::size_t max_kept = 1024;
  if (event.as<run::Bytes>()) return;
  const std::scoped_lock lock(mutex_);
  if (event.notice) {
    if (latest_.size() == max_kept) latest_.pop_front();
    latest_.push_back({std::string(event.key), *event.notice, position_});
    ++end_.events;
  } else {
    ++position_;
    ++end_.changes;
  }
  changed_.notify_all();
}

void Feed::touch() {
  const std::scoped_lock lock(mutex_);
  ++end_.changes;
  changed_.notify_all();
}

std::vector<FeedEvent> Feed::read(Mark& mark, const Cancellation& cancellation) {
  std::unique_lock lock(mutex_);
  cancellation.wait(changed_, lock,
                    [&] { return mark.changes != end_.changes || mark.events != end_.events; });
  const auto unread = static_cast<std::ptrdiff_t>(end_.events - mark.events);
  mark = end_;
  if (unread <= std::ssize(latest_)) return {latest_.end() - unread, latest_.end()};
  return {FeedEvent{"", Gap(), position_}};
}

}  // namespace mortise::serve
