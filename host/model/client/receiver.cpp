#include "model/client/receiver.hpp"

#include <mortise/text.hpp>

namespace mortise::model {

Receiver::Receiver(const Api& api, std::span<const std::string> stop, Drafts& drafts)
    : drafts_(drafts), text_(stop), decoder_(api.decoder(text_)) {}

net::Flow Receiver::read(std::string_view bytes) {
  if (shape_ == Shape::unknown) {
    // Blank lines are how some servers keep a connection alive, and a byte order mark may come.
    const std::size_t start = bytes.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
    if (start == std::string_view::npos) return net::Flow::waiting;
    bytes.remove_prefix(start);
    shape_ = bytes.starts_with('{') || bytes.starts_with('[') ? Shape::whole : Shape::events;
  }
  if (shape_ == Shape::whole) {
    body_ += bytes;
    return trim(bytes).empty() ? net::Flow::waiting : net::Flow::progress;
  }

  progressed_ = false;
  events_.feed(bytes, [this](const net::Event& event) { readEvent(event); });
  if (!any_event_ && body_.size() < 16 * kibibyte) body_ += bytes;
  if (drafts_.wanted()) drafts_.update(text_.settled());
  if (decoder_->ended()) return net::Flow::finished;
  if (text_.stopped()) return net::Flow::enough;
  return progressed_ ? net::Flow::progress : net::Flow::waiting;
}

void Receiver::readEvent(const net::Event& event) {
  any_event_ = true;
  if (text_.stopped() || decoder_->ended()) return;
  if (decoder_->readEvent(event)) progressed_ = true;
}

Reply Receiver::finish() {
  if (shape_ == Shape::whole) {
    decoder_->readWhole(body_);
  } else if (!complete()) {
    events_.finish([this](const net::Event& event) { readEvent(event); });
  }
  if (!complete()) {
    throw any_event_ ? ApiError(ApiErrorKind::transient, "the stream ended before the reply did")
                     : unreadableReplyError(body_);
  }
  Reply reply = decoder_->take();
  reply.text = text_.take();
  if (text_.stopped()) {  // the arguments of a call may have been yet to come
    std::erase_if(reply.calls, [](const ToolCall& call) { return trim(call.arguments).empty(); });
  }
  return reply;
}

}  // namespace mortise::model
