// The input is what a worker writes to a channel.
#include <array>
#include <cstring>

#include <sys/socket.h>

#include <mortise/text.hpp>

#include "base/system/file.hpp"
#include "loader/worker/channel.hpp"
#include "targets.hpp"

namespace mortise::fuzz {
namespace {

using loader::Channel;
using loader::Message;
using loader::Outcome;

/// One thread plays both sides, so all must fit in a socket's buffer.
constexpr std::size_t max_channel_bytes = 8192;

/// The host's end of a channel, and the worker's as a bare socket.
std::pair<Channel, Descriptor> openChannel() {
  std::array<int, 2> ends{};
  require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0, "there is a socket");
  const Stream host{Descriptor(ends[0])};
  const Descriptor other(ends[1]);
  std::optional<Channel> channel = Channel::offer(host);

  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> room{};
  msghdr header{.msg_control = room.data(), .msg_controllen = room.size()};
  require(channel && recvmsg(other.get(), &header, 0) >= 0 && header.msg_controllen > 0,
          "a channel is offered");
  int number = -1;
  std::memcpy(&number, CMSG_DATA(CMSG_FIRSTHDR(&header)), sizeof number);
  return {std::move(*channel), Descriptor(number)};
}

/// The messages that the host reads from `bytes`, as it would write them itself.
std::string echo(std::string_view bytes) {
  auto [channel, socket] = openChannel();
  require(writeAll(socket.get(), bytes), "the bytes are sent");
  shutdown(socket.get(), SHUT_WR);
  const Stream stream(std::move(socket));

  std::string echoed;
  while (const std::optional<Message> message = channel.receive({})) {
    if (const auto* request = std::get_if<loader::Request>(&*message)) {
      channel.send(request->operation, request->json, {});
    } else {
      const auto& outcome = std::get<Outcome>(*message);
      require(outcome.status <= loader::Status::lost, "the status is known");
      require(isUtf8(outcome.text() + writeJson(outcome.json())), "an outcome reads as UTF-8");
      channel.send(outcome, {});
    }
    stream.read(echoed, {});
  }
  return echoed;
}

}  // namespace

void worker(std::string_view input) {
  const std::string echoed = echo(input.substr(0, max_channel_bytes));
  require(echoed.size() <= input.size(), "nothing is read that was not sent");
  require(echo(echoed) == echoed, "a message reads back the same");
}

}  // namespace mortise::fuzz
