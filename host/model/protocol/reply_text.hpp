#pragma once

#include <span>
#include <string>
#include <string_view>

namespace mortise::model {

/// Gathers a reply's text, less the reasoning that opens it and whatever follows a stop sequence.
/// The outcome does not depend on how the text was split.
class ReplyText {
 public:
  /// The stop sequences must outlive it. They do not apply to reasoning.
  explicit ReplyText(std::span<const std::string> stop = {}) : stop_(stop) {}

  void append(std::string_view more);

  /// Whether the rest of the reply would be discarded.
  bool stopped() const { return stopped_; }
  bool reasoned() const { return reasoned_; }

  /// Of all that was appended.
  std::size_t bytes() const { return bytes_; }

  /// The text so far, less what may turn out to be the start of a stop sequence.
  std::string_view settled() const;

  /// The reply has ended.
  std::string take();

 private:
  enum class State { starting, thinking, answering };

  void skipReasoning();
  void appendAnswer(std::string_view more);

  std::span<const std::string> stop_;
  State state_ = State::starting;
  std::string_view closing_tag_;  // of the reasoning that is open
  std::string undecided_;         // may be the start of a tag
  std::string text_;
  std::size_t bytes_ = 0;
  bool reasoned_ = false;
  bool stopped_ = false;
};

}  // namespace mortise::model
