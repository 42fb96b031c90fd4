#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>
#include <utility>

namespace mortise {

/// Keeps the values of the few keys that were asked for last. One that is dropped lives on for as
/// long as someone holds it. Any number of threads may use it.
template <typename Key, typename Value>
class LruCache {
 public:
  explicit LruCache(std::size_t capacity) : capacity_(capacity) {}

  /// A new value is made from `arguments`, under the lock, so that must be quick.
  template <typename... Arguments>
  std::shared_ptr<Value> get(const Key& key, Arguments&&... arguments) {
    std::shared_ptr<Value> dropped;  // destroyed after the lock has gone, since that may take long
    const std::scoped_lock lock(mutex_);
    const auto known = std::ranges::find(entries_, key, &Entry::first);
    if (known != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, known);
    } else {
      entries_.emplace_front(key, std::make_shared<Value>(std::forward<Arguments>(arguments)...));
    }
    if (entries_.size() > capacity_) {
      dropped = std::move(entries_.back().second);
      entries_.pop_back();
    }
    return entries_.front().second;
  }

 private:
  using Entry = std::pair<Key, std::shared_ptr<Value>>;

  std::size_t capacity_;
  std::mutex mutex_;
  std::list<Entry> entries_;  // the latest first; guarded by mutex_
};

}  // namespace mortise
