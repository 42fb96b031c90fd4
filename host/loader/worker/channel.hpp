// What passes between a host and its worker.
//
// The worker's own socket carries only the descriptors of new channels. A channel carries one
// operation at a time, so neither side needs a thread to sort replies. The worker first sends a
// greeting: an Outcome that says whether it can serve. Then the host sends a Request, answers any
// Requests for services that come back, and gets the Outcome. To cancel, the host shuts down its
// side for writing.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "base/system/stream.hpp"
#include "loader/outcome.hpp"

namespace mortise::loader {

struct Request {
  std::string operation;
  std::string json;
};

using Message = std::variant<Request, Outcome>;

/// One thread at a time may use it, but for `peerHasShutDown`. Waits throw what Cancellation::check
/// throws.
class Channel {
 public:
  /// The host's side of a new channel. Gives nothing if the worker is gone.
  static std::optional<Channel> offer(const Stream& socket);

  /// The worker's side of the next one. Gives nothing once the host has closed the socket.
  static std::optional<Channel> accept(int socket);

  /// These return false if the other side is gone.
  bool send(std::string_view operation, std::string_view json, const Cancellation& cancellation);
  bool send(const Outcome& outcome, const Cancellation& cancellation);

  /// Gives nothing if the other side is gone, or has sent something that is no message.
  std::optional<Message> receive(const Cancellation& cancellation);

  /// The host cancels an operation with the first of these, and the worker sees that in the second.
  void shutdownWriting() const;
  bool peerHasShutDown() const;

 private:
  explicit Channel(Descriptor descriptor) : stream_(std::move(descriptor)) {}

  Stream stream_;
  std::string received_;
};

}  // namespace mortise::loader
