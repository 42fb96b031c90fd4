#include "model/protocol/reply_text.hpp"

#include <algorithm>
#include <utility>

#include <mortise/text.hpp>

#include "model/protocol/text_calls.hpp"

namespace mortise::model {
namespace {

constexpr std::string_view think_opens = "<think>";
constexpr std::string_view think_closes = "</think>";
constexpr std::string_view blanks = " \t\r\n";

std::string_view skipAny(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

/// The size of the longest end of `text` that `marker` starts with.
std::size_t overlap(std::string_view text, std::string_view marker) {
  std::size_t size = std::min(text.size(), marker.size());
  while (!text.ends_with(marker.substr(0, size))) --size;
  return size;
}

/// Whether the tag at `at` is spoken of, as in "the `<think>` tag", and not used.
bool isMentioned(std::string_view text, std::size_t at, std::string_view tag) {
  const bool ends_line = text.substr(at + tag.size()).starts_with('\n');
  return at > 0 && !ends_line && std::string_view(" `'\"(").find(text[at - 1]) != std::string::npos;
}

/// Removes a block that did not come first, or whose opening tag was part of the prompt.
std::string withoutStrayReasoning(std::string text) {
  const std::size_t close = text.find(think_closes);
  if (close == std::string::npos) return text;
  const std::size_t open = text.rfind(think_opens, close);
  const bool opened = open != std::string::npos;
  if (opened ? isMentioned(text, open, think_opens) : isMentioned(text, close, think_closes)) {
    return text;
  }
  // Inside a call or a JSON value, the tags are data.
  const std::string_view before = trim(std::string_view(text).substr(0, opened ? open : close));
  const std::size_t prose = proseLength(before);
  if (before.starts_with('{') || (prose < before.size() && (opened || prose == 0))) return text;

  const std::string_view after = std::string_view(text).substr(close + think_closes.size());
  return text.substr(0, opened ? open : 0).append(skipAny(after, blanks));
}

}  // namespace

void ReplyText::append(std::string_view more) {
  if (stopped_ || more.empty()) return;
  bytes_ += more.size();
  if (state_ == State::answering) {
    appendAnswer(more);
    return;
  }
  undecided_ += more;
  skipReasoning();
}

void ReplyText::skipReasoning() {
  std::string_view rest = undecided_;
  while (state_ != State::answering) {
    if (state_ == State::thinking) {
      const std::size_t close = rest.find(think_closes);
      if (close == std::string_view::npos) {
        rest = rest.substr(rest.size() - overlap(rest, think_closes));
        break;
      }
      rest.remove_prefix(close + think_closes.size());
      state_ = State::starting;
    }
    const std::string_view start = skipAny(rest, blanks);
    if (!reasoned_) text_ += rest.substr(0, rest.size() - start.size());
    rest = start;
    if (rest.starts_with(think_opens)) {
      rest.remove_prefix(think_opens.size());
      text_.clear();
      reasoned_ = true;
      state_ = State::thinking;
    } else if (think_opens.starts_with(rest)) {
      break;
    } else {
      state_ = State::answering;
      appendAnswer(std::exchange(text_, {}).append(std::exchange(rest, {})));
    }
  }
  undecided_ = std::string(rest);
}

void ReplyText::appendAnswer(std::string_view more) {
  const std::size_t old_size = text_.size();
  text_ += more;

  // The sequence that ends first holds, as it would if the text came a byte at a time.
  std::size_t start = std::string::npos;
  std::size_t end = std::string::npos;
  for (const std::string& stop : stop_) {
    const std::size_t at = text_.find(stop, old_size - std::min(old_size, stop.size()));
    if (stop.empty() || at == std::string::npos || at + stop.size() >= end) continue;
    start = at;
    end = at + stop.size();
  }
  if (start == std::string::npos) return;
  text_.resize(start);
  stopped_ = true;
}

std::string_view ReplyText::settled() const {
  if (state_ != State::answering) return {};
  std::size_t held = 0;
  for (const std::string& stop : stop_) held = std::max(held, overlap(text_, stop));
  return skipAny(std::string_view(text_).substr(0, text_.size() - held), "\r\n");
}

std::string ReplyText::take() {
  if (state_ == State::starting) appendAnswer(std::exchange(text_, {}).append(undecided_));
  text_.erase(0, text_.find_first_not_of("\r\n"));
  return withoutStrayReasoning(std::move(text_));
}

}  // namespace mortise::model
