#include "loader/worker/channel.hpp"

#include <array>
#include <cerrno>
#include <cstring>

#include <poll.h>
#include <sys/socket.h>

#include "base/error.hpp"

namespace mortise::loader {
namespace {

// A message is its size, a tag and its fields. The tag of an Outcome is its status. A worker runs
// code that may be broken, so nothing that it sends is trusted.
using Word = std::uint32_t;

constexpr Word request_tag = 0x100;
constexpr std::size_t max_message_bytes = 272 * mebibyte;  // the largest result, plus framing
constexpr std::size_t max_message_parts = max_message_bytes / sizeof(Part);

class MessageWriter {
 public:
  explicit MessageWriter(Word tag) : bytes_(sizeof(Word), '\0') { word(tag); }

  void word(Word value) { bytes_.append(reinterpret_cast<const char*>(&value), sizeof value); }

  void text(std::string_view value) {
    word(static_cast<Word>(value.size()));
    bytes_ += value;
  }

  std::string_view finish() {
    const auto size = static_cast<Word>(bytes_.size());
    std::memcpy(bytes_.data(), &size, sizeof size);
    return bytes_;
  }

 private:
  std::string bytes_;
};

/// A read past the end gives zeros or a short text, and makes `valid` false.
class MessageReader {
 public:
  explicit MessageReader(std::string_view bytes) : bytes_(bytes) {}

  Word word() {
    Word value = 0;
    take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  std::string text() { return std::string(take(word())); }
  bool valid() const { return valid_; }
  bool atEnd() const { return bytes_.empty(); }

 private:
  std::string_view take(std::size_t size) {
    valid_ &= size <= bytes_.size();
    const std::string_view taken = bytes_.substr(0, size);
    bytes_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view bytes_;
  bool valid_ = true;
};

std::optional<Message> decodeMessage(std::string_view bytes) {
  MessageReader reader(bytes);
  reader.word();  // the size
  const Word tag = reader.word();
  if (tag == request_tag) {
    Request request{.operation = reader.text(), .json = reader.text()};
    return reader.valid() ? std::optional<Message>(std::move(request)) : std::nullopt;
  }
  if (tag > static_cast<Word>(Status::lost)) return std::nullopt;
  Outcome outcome{.status = static_cast<Status>(tag)};
  while (!reader.atEnd() && outcome.parts.size() < max_message_parts) {
    const Word kind = std::min(reader.word(), static_cast<Word>(PartKind::bytes));
    outcome.parts.push_back(
        {.kind = static_cast<PartKind>(kind), .data = reader.text(), .media_type = reader.text()});
  }
  if (!reader.valid() || !reader.atEnd()) return std::nullopt;
  return outcome;
}

/// A message for passing a descriptor (SCM_RIGHTS), which must travel with at least one byte of
/// data.
struct DescriptorMessage {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control_buffer{};
  msghdr header{.msg_iov = &data,
                .msg_iovlen = 1,
                .msg_control = control_buffer.data(),
                .msg_controllen = control_buffer.size()};
};

}  // namespace

std::optional<Channel> Channel::offer(const Stream& socket) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error(ErrorKind::plugin, "cannot make a socket: {}", describeErrno(errno));
  }
  Descriptor ours(ends[0]);
  const Descriptor theirs(ends[1]);

  DescriptorMessage message;
  cmsghdr* control = CMSG_FIRSTHDR(&message.header);
  control->cmsg_len = CMSG_LEN(sizeof(int));
  control->cmsg_level = SOL_SOCKET;
  control->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(control), &ends[1], sizeof(int));
  if (sendmsg(socket.descriptor(), &message.header, MSG_NOSIGNAL) != 1) return std::nullopt;
  return Channel(std::move(ours));
}

std::optional<Channel> Channel::accept(int socket) {
  for (;;) {
    DescriptorMessage message;
    const ssize_t count = recvmsg(socket, &message.header, MSG_CMSG_CLOEXEC);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return std::nullopt;
    if (const cmsghdr* control = CMSG_FIRSTHDR(&message.header)) {
      int number = -1;
      std::memcpy(&number, CMSG_DATA(control), sizeof number);
      return Channel(Descriptor(number));
    }
  }
}

bool Channel::send(std::string_view operation, std::string_view json,
                   const Cancellation& cancellation) {
  MessageWriter writer(request_tag);
  writer.text(operation);
  writer.text(json);
  return stream_.write(writer.finish(), cancellation);
}

bool Channel::send(const Outcome& outcome, const Cancellation& cancellation) {
  MessageWriter writer(static_cast<Word>(outcome.status));
  for (const Part& part : outcome.parts) {
    writer.word(static_cast<Word>(part.kind));
    writer.text(part.data);
    writer.text(part.media_type);
  }
  return stream_.write(writer.finish(), cancellation);
}

std::optional<Message> Channel::receive(const Cancellation& cancellation) {
  while (received_.size() < sizeof(Word)) {
    if (!stream_.read(received_, cancellation)) return std::nullopt;
  }
  const std::size_t size = MessageReader(received_).word();
  if (size > max_message_bytes) return std::nullopt;
  while (received_.size() < size) {
    if (!stream_.read(received_, cancellation)) return std::nullopt;
  }
  auto message = decodeMessage(std::string_view(received_).substr(0, size));
  received_.erase(0, size);
  if (size > mebibyte) received_.shrink_to_fit();
  return message;
}

void Channel::shutdownWriting() const {
  shutdown(stream_.descriptor(), SHUT_WR);
}

bool Channel::peerHasShutDown() const {
  pollfd wanted{.fd = stream_.descriptor(), .events = POLLRDHUP};
  return poll(&wanted, 1, 0) > 0;
}

}  // namespace mortise::loader
