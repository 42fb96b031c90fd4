#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/system/stream.hpp"

namespace mortise::cli {

/// Where a browser comes back to after a login: a port on loopback.
class RedirectListener {
 public:
  /// With 0, any free port. Throws an Error of kind `usage`.
  explicit RedirectListener(std::uint16_t port);

  std::string uri() const;

  /// Gives `take` the target of each request, and each line that is pasted on stdin, until it
  /// returns true. Throws what `take` throws, and returns false if it had to give up first.
  bool await(const std::function<bool(std::string_view)>& take, const Cancellation& patience) const;

 private:
  Descriptor socket_;
  std::uint16_t port_ = 0;
};

}  // namespace mortise::cli
