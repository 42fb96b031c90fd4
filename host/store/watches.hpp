#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "store/store.hpp"

namespace mortise::store {

/// The subscriptions of Store::watch, by run. While there are none, `notify` costs one atomic read.
class Watches {
 public:
  Watch add(const std::string& id, std::function<void()> changed);

  bool empty() const { return empty_; }
  void notify(const std::string& id);
  void notifyAll();

 private:
  std::mutex mutex_;  // held during callbacks, so that none runs after its Watch is destroyed
  std::multimap<std::string, std::function<void()>> by_run_;
  std::atomic<bool> empty_ = true;
};

}  // namespace mortise::store
