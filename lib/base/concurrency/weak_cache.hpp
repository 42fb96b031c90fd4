#pragma once

#include <map>
#include <memory>
#include <mutex>

namespace mortise {

/// Shares a value among all who ask for the same key, for as long as one of them holds it. Any
/// number of threads may use it.
template <typename Key, typename Value>
class WeakCache {
 public:
  /// Calls `make` if nobody holds the key's value. That may take long: only those who want the same
  /// key wait for it. Nothing is kept if it throws or gives null.
  template <typename Make>
  std::shared_ptr<Value> get(const Key& key, Make make) {
    const std::shared_ptr<Slot> slot = slotFor(key);
    const std::scoped_lock lock(slot->mutex);
    std::shared_ptr<Value> value = slot->value.lock();
    if (!value) slot->value = value = make();
    return value;
  }

  std::shared_ptr<Value> get(const Key& key) {
    return get(key, [] { return std::make_shared<Value>(); });
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::weak_ptr<Value> value;  // guarded by mutex
  };

  std::shared_ptr<Slot> slotFor(const Key& key) {
    const std::scoped_lock lock(mutex_);
    if (slots_.size() > 2 * size_after_sweep_) sweep();
    std::shared_ptr<Slot>& slot = slots_[key];
    if (!slot) slot = std::make_shared<Slot>();
    return slot;
  }

  void sweep() {
    std::erase_if(slots_, [](const auto& known) {
      if (known.second.use_count() > 1) return false;  // it is in use, and perhaps long locked
      const std::scoped_lock lock(known.second->mutex);
      return known.second->value.expired();
    });
    size_after_sweep_ = slots_.size();
  }

  std::mutex mutex_;  // guards all below
  std::map<Key, std::shared_ptr<Slot>> slots_;
  std::size_t size_after_sweep_ = 0;
};

}  // namespace mortise
