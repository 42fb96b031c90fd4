#pragma once

#include <array>
#include <csignal>
#include <stop_token>
#include <thread>

namespace mortise::cli {

/// While it lives, Ctrl-C, SIGTERM and SIGHUP ask for a stop and do not end the program. A second
/// one does. There may be only one at a time.
class Interruption {
 public:
  Interruption();
  ~Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  std::stop_token token() const { return source_.get_token(); }

  /// The signal that the latest Interruption caught, or 0.
  static int latestSignal();

 private:
  static constexpr std::array signals{SIGINT, SIGTERM, SIGHUP};

  std::stop_source source_;
  std::array<struct sigaction, signals.size()> before_{};
  std::thread watcher_;
};

}  // namespace mortise::cli
