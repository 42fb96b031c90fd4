#include "store/watches.hpp"

namespace mortise::store {

Watch Watches::add(const std::string& id, std::function<void()> changed) {
  std::unique_lock lock(mutex_);
  const auto place = by_run_.emplace(id, std::move(changed));
  empty_ = false;
  lock.unlock();
  return Watch(this, [place](Watches* watches) {
    const std::scoped_lock removing(watches->mutex_);
    watches->by_run_.erase(place);
    watches->empty_ = watches->by_run_.empty();
  });
}

void Watches::notify(const std::string& id) {
  if (empty_) return;
  const std::scoped_lock lock(mutex_);
  for (auto [at, end] = by_run_.equal_range(id); at != end; ++at) at->second();
}

void Watches::notifyAll() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, changed] : by_run_) changed();
}

}  // namespace mortise::store
