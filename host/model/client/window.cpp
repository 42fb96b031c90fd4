#include "model/client/window.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

namespace mortise::model {
namespace {

/// No real text takes more. A count that says otherwise is not of the whole prompt.
constexpr double most_bytes_per_token = 8;

/// Some servers and proxies put a small constant where a count should be.
constexpr std::int64_t least_real_count = 32;

/// Keeps account of the bytes that a growing trim saves.
class Savings {
 public:
  Savings(const History& history, Trim trim) : history_(history), trim_(std::move(trim)) {}

  const Trim& trim() const { return trim_; }
  bool reach(std::size_t bytes) const { return std::cmp_greater_equal(saved_, bytes); }

  /// Moves one of the trim's marks on by one, which changes only the `affected` steps.
  void advance(std::size_t Trim::* mark, std::initializer_list<std::size_t> affected) {
    saved_ += sizeOf(affected);
    ++(trim_.*mark);
    if (mark == &Trim::shortened) trim_.squeezed = 0;
    saved_ -= sizeOf(affected);
  }

 private:
  std::ptrdiff_t sizeOf(std::initializer_list<std::size_t> steps) const {
    std::ptrdiff_t size = 0;
    for (const std::size_t index : steps) {
      size += static_cast<std::ptrdiff_t>(history_.weight(index, trim_));
    }
    return size;
  }

  const History& history_;
  Trim trim_;
  std::ptrdiff_t saved_ = 0;
};

}  // namespace

std::size_t cautiousTokenCount(std::string_view text) {
  std::size_t quarters = 0;
  for (const char c : text) {
    const bool in_word = c == ' ' || (c >= 'a' && c <= 'z');
    const bool of_other_script = static_cast<unsigned char>(c) >= 0x80;
    const bool of_json = c == '"' || c == '\\';  // these merge with what is beside them
    if (in_word || of_json) {
      quarters += 1;
    } else {
      quarters += of_other_script || (c >= 'A' && c <= 'Z') ? 2 : 4;
    }
  }
  return (quarters + 3) / 4;
}

double bytesPerToken(const Adaptations& adaptations) {
  const TokenCount& count = adaptations.latest;
  if (count.tokens < least_real_count) return usual_bytes_per_token;
  return std::min(static_cast<double>(count.bytes) / static_cast<double>(count.tokens),
                  most_bytes_per_token);
}

std::optional<std::size_t> windowBytes(const manifest::ModelSettings& settings,
                                       const Capabilities& server, const Adaptations& adaptations,
                                       double bytes_per_token) {
  std::optional<std::size_t> bytes;
  if (adaptations.max_bytes != 0) bytes = adaptations.max_bytes;
  if (!settings.context_tokens && !server.window) return bytes;

  constexpr std::int64_t most = 1'000'000'000;
  const std::int64_t context =
      std::min({settings.context_tokens.value_or(most), server.window.value_or(most), most});
  const std::int64_t for_reply = std::min(settings.max_tokens.value_or(context / 8), context / 2);
  const auto room =
      static_cast<std::size_t>(static_cast<double>(context - for_reply) * bytes_per_token);
  return std::min(room, bytes.value_or(room));
}

// In order: shorten old results, drop earlier conversation, then drop the task's older steps.
Trim trimOldSteps(const History& history, Trim trim, std::size_t excess) {
  const std::size_t task = history.transcript().task();
  const std::size_t latest = history.transcript().size() - 1;
  const Trim before = trim;
  trim.resumed = std::max(trim.resumed, task + 1);

  Savings savings(history, trim);
  const Trim& now = savings.trim();
  while (!savings.reach(excess) && now.shortened < latest) {
    savings.advance(&Trim::shortened, {now.shortened});
  }
  while (!savings.reach(excess) && now.first < task) {
    savings.advance(&Trim::first, {now.first, now.first + 1});
  }
  while (!savings.reach(excess) && now.resumed < latest) {
    savings.advance(&Trim::resumed, {task, now.resumed});
  }
  trim = now;
  if (trim.resumed == task + 1) trim.resumed = before.resumed;
  return trim;
}

std::optional<Trim> squeezeLatestStep(const History& history, Trim trim, std::size_t excess) {
  const std::size_t latest = history.transcript().size() - 1;
  std::size_t longest = 0;
  for (const ToolResult& result : history.transcript().at(latest).results) {
    longest = std::max(longest, result.content.text().size());
  }
  const std::size_t size = history.weight(latest, trim);
  trim.shortened = latest;
  for (std::size_t bytes = longest * 2 / 3; bytes >= shortened_result_bytes;
       bytes = bytes * 2 / 3) {
    trim.squeezed = bytes;
    if (history.weight(latest, trim) + excess <= size) return trim;
  }
  return std::nullopt;
}

}  // namespace mortise::model
