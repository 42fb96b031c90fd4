#pragma once

#include <functional>
#include <optional>
#include <thread>

#include "base/system/descriptor.hpp"
#include "store/postgres/connection.hpp"

namespace mortise::store::postgres {

/// Its payload is the id of a run that has changed, in hexadecimal.
inline constexpr std::string_view changes_channel = "mortise_changes";

/// Its payload is the id of a run whose owner is to cancel it, in hexadecimal.
inline constexpr std::string_view cancels_channel = "mortise_cancels";

/// A thread that receives the hosts' NOTIFY messages and calls the handlers. It is listening by the
/// time the constructor returns, and reconnects if its connection is lost.
class Listener {
 public:
  struct Handlers {
    std::function<void(const std::string& run)> changed;
    std::function<void(const std::string& run)> cancelled;
    std::function<void()> reconnected;  ///< notifications sent during the outage are lost
  };

  Listener(std::string url, Handlers handlers);
  ~Listener();
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

 private:
  void connect();
  void deliverNotifications();
  bool awaitInput() const;

  std::string url_;
  Handlers handlers_;
  std::optional<Connection> connection_;
  Descriptor stop_;
  std::thread thread_;
};

}  // namespace mortise::store::postgres
