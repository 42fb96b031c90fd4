#include "cli/eval/view.hpp"

#include "base/log.hpp"

namespace mortise::cli {

EvalView::EvalView(const Options& options, const Console& console)
    : bar_(console), watched_(console.errorIsTerminal() && !options.json) {
  setLogReceiver([this, &console](LogLevel level, std::string_view text) {
    const std::scoped_lock lock(mutex_);
    if (!logged_.emplace(text).second) return;
    bar_.clear();
    console.tellLine(Tone::plain, fmt::format("{}: {}", nameOf(level), text));
  });
}

EvalView::~EvalView() {
  setLogReceiver({});
}

void EvalView::show(std::size_t done, std::size_t total, std::string_view note) {
  const std::scoped_lock lock(mutex_);
  if (!watched_) return;
  bar_.show(static_cast<double>(done), static_cast<double>(total),
            fmt::format("{} of {}{}", done, total, note));
}

}  // namespace mortise::cli
