// Pipes and sockets whose waits can be cancelled, and which never raise SIGPIPE.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include <poll.h>

#include "base/concurrency/cancellation.hpp"
#include "base/system/descriptor.hpp"

namespace mortise {

/// Our end of a pipe or a socket. One thread may read while another writes.
class Stream {
 public:
  Stream() = default;

  /// Makes `descriptor` non-blocking.
  explicit Stream(Descriptor descriptor);

  int descriptor() const { return descriptor_.get(); }
  explicit operator bool() const { return static_cast<bool>(descriptor_); }

  /// Waits for some bytes, and appends them. Returns false at the end of the stream. Throws what
  /// Cancellation::check throws.
  bool read(std::string& bytes, const Cancellation& cancellation) const;

  /// Writes all of `bytes`. Returns false if the other end is closed. Throws what
  /// Cancellation::check throws, perhaps with a part written.
  bool write(std::string_view bytes, const Cancellation& cancellation) const;

  /// No other thread may be using it.
  void close() { descriptor_ = {}; }

 private:
  Descriptor descriptor_;
};

/// As poll(2), which skips negative descriptors. Returns false if it had to give up first.
bool awaitAny(std::span<pollfd> wanted, const Cancellation& cancellation);

}  // namespace mortise
