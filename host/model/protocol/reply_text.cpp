#include "model/protocol/reply_text.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <mortise/text.hpp>

#include "model/protocol/text_calls.hpp"

namespace mortise::model {
namespace {

struct ReasoningTags {
  std::string_view opens;
  std::string_view closes;
};

/// gpt-oss ends its reasoning with the header of its answer, which may also come alone.
constexpr std::string_view final_channel = "<|channel|>final<|message|>";
constexpr ReasoningTags analysis_channel{"<|channel|>analysis<|message|>", "<|end|>"};

constexpr auto reasoning_tags = std::to_array<ReasoningTags>({
    {"<think>", "</think>"},
    {"<thinking>", "</thinking>"},
    {"<thought>", "</thought>"},
    {"<seed:think>", "</seed:think>"},
    {"[THINK]", "[/THINK]"},
    {"◁think▷", "◁/think▷"},
    {"<|channel>thought", "<channel|>"},
    analysis_channel,
    {"<|start|>assistant", ""},
    {final_channel, ""},
});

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
std::string withoutStrayReasoning(std::string text, const ReasoningTags& tags) {
  const auto [opens, closes] = tags;
  const std::size_t close = text.find(closes);
  if (close == std::string::npos) return text;
  const std::size_t open = text.rfind(opens, close);
  const bool opened = open != std::string::npos;
  if (opened ? isMentioned(text, open, opens) : isMentioned(text, close, closes)) {
    return text;
  }
  // Inside a call or a JSON value, the tags are data.
  const std::string_view before = trim(std::string_view(text).substr(0, opened ? open : close));
  const std::size_t prose = proseLength(before);
  if (before.starts_with('{') || (prose < before.size() && (opened || prose == 0))) return text;

  const std::string_view after = std::string_view(text).substr(close + closes.size());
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
      const std::size_t close = rest.find(closing_tag_);
      if (close == std::string_view::npos) {
        rest = rest.substr(rest.size() - overlap(rest, closing_tag_));
        break;
      }
      rest.remove_prefix(close + closing_tag_.size());
      state_ = State::starting;
    }
    const std::string_view start = skipAny(rest, blanks);
    if (!reasoned_) text_ += rest.substr(0, rest.size() - start.size());
    rest = start;
    const auto begins = [&](const ReasoningTags& tags) { return rest.starts_with(tags.opens); };
    const auto may_begin = [&](const ReasoningTags& tags) { return tags.opens.starts_with(rest); };
    if (const auto* tags = std::ranges::find_if(reasoning_tags, begins);
        tags != reasoning_tags.end()) {
      rest.remove_prefix(tags->opens.size());
      closing_tag_ = tags->closes;
      text_.clear();
      reasoned_ = true;
      state_ = State::thinking;
    } else if (std::ranges::any_of(reasoning_tags, may_begin)) {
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
  if (text_.find_first_of("<[") == std::string::npos && text_.find("◁") == std::string::npos)
    return std::move(text_);

  for (const ReasoningTags& tags : reasoning_tags) {
    // "<|end|>" also closes an answer, so alone it says nothing of what came before it.
    if (tags.closes.empty() || tags.closes == analysis_channel.closes) continue;
    text_ = withoutStrayReasoning(std::move(text_), tags);
  }
  text_ = withoutStrayReasoning(std::move(text_), {analysis_channel.opens, final_channel});
  constexpr std::string_view end_of_answer = "<|return|>";
  if (text_.ends_with(end_of_answer)) text_.resize(text_.size() - end_of_answer.size());
  return std::move(text_);
}

}  // namespace mortise::model
