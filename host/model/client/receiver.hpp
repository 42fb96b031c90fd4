#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "model/apis/api.hpp"
#include "model/protocol/drafts.hpp"

namespace mortise::model {

/// Reads the body of one response. Servers stream or not whatever they were asked, and mislabel
/// what they send, so the first bytes decide.
class Receiver {
 public:
  /// The stop sequences and the drafts must outlive it.
  Receiver(const Api& api, std::span<const std::string> stop, Drafts& drafts);
  Receiver(const Receiver&) = delete;
  Receiver& operator=(const Receiver&) = delete;

  /// Throws an ApiError if the server reports one.
  net::Flow read(std::string_view bytes);

  /// Whether a broken connection would now lose nothing but the usage.
  bool complete() const { return text_.stopped() || decoder_->complete(); }

  /// The body has ended. Throws an ApiError if the reply has not.
  Reply finish();

  const ReplyText& text() const { return text_; }

 private:
  enum class Shape { unknown, whole, events };

  void readEvent(const net::Event& event);

  Drafts& drafts_;
  ReplyText text_;
  std::unique_ptr<Decoder> decoder_;
  Shape shape_ = Shape::unknown;
  std::string body_;  // of a stream, only the start, and only until it proves to be one
  net::EventStream events_;
  bool any_event_ = false;
  bool progressed_ = false;
};

}  // namespace mortise::model
