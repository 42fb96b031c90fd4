#include "cli/terminal/live_view.hpp"

#include <mortise/text.hpp>

#include "base/log.hpp"
#include "cli/terminal/narration.hpp"

namespace mortise::cli {
namespace {

constexpr std::size_t max_shown_bytes = 300;

}  // namespace

LiveView::LiveView(const Console& console, bool renders_markdown) : console_(console) {
  if (renders_markdown) markdown_.emplace(std::bind_front(&Console::tell, &console));
  setLogReceiver([this](LogLevel level, std::string_view text) {
    const std::scoped_lock lock(mutex_);
    endLine();
    console_.tellLine(Tone::waiting, fmt::format("mortise: {}: {}", nameOf(level), text));
  });
}

LiveView::~LiveView() {
  setLogReceiver(nullptr);
}

void LiveView::show(const run::Event& event) {
  const std::scoped_lock lock(mutex_);
  if (event.as<run::Draft>()) {
    showDraft(event);
    return;
  }
  if (event.key == streaming_key_) {
    endLine();
    streaming_key_.clear();
  }
  for (const Line& line : narrate(event, max_shown_bytes)) {
    endLine();
    streamed_.clear();
    console_.tellLine(line.tone, line.text);
  }
}

std::string LiveView::finish() {
  const std::scoped_lock lock(mutex_);
  endLine();
  streaming_key_.clear();
  return std::string(trim(std::exchange(streamed_, {})));
}

/// Replies that are written at the same time would be unreadable, so one is streamed at a time, and
/// none from a sub-run, whose answer is shown whole.
void LiveView::showDraft(const run::Event& event) {
  if (!event.key.ends_with(".0") || event.key.find('/') != std::string_view::npos) return;
  if (event.key != streaming_key_) streamed_.clear();
  streaming_key_ = event.key;
  const std::string& text = event.as<run::Draft>()->text;
  if (text.empty()) return;
  streamed_ += text;
  markdown_ ? markdown_->add(text) : console_.tell(Tone::plain, text);
  in_line_ = !text.ends_with('\n');
}

void LiveView::endLine() {
  if (markdown_) markdown_->finish();
  if (std::exchange(in_line_, false)) console_.tell(Tone::plain, "\n");
}

}  // namespace mortise::cli
