#pragma once

#include <memory>
#include <mutex>

#include "base/concurrency/fair_share.hpp"
#include "serve/settings.hpp"

namespace mortise::serve {

/// How many connections the service takes, within what the process may open.
std::size_t connectionLimit(const Settings& settings);

/// Shares the connections among the scopes whose requests are under way. Some are kept back for
/// requests that need no token, such as /healthz. Any number of threads may use it.
class RequestPlaces {
 public:
  explicit RequestPlaces(std::size_t connections);

  /// The place is given back when the result is destroyed. Throws an HttpError if there is none.
  [[nodiscard]] std::shared_ptr<void> take(const std::string& scope);

 private:
  std::mutex mutex_;
  FairShare places_;  // guarded by mutex_
};

}  // namespace mortise::serve
