#include "cli/terminal/progress_bar.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "base/system/file.hpp"

namespace mortise::cli {

void ProgressBar::show(double done, double total, std::string_view message) {
  constexpr std::size_t cells = 30;
  std::string line = fmt::format("{:.0f}", done);
  if (total > 0) {
    const double share = std::clamp(done / total, 0.0, 1.0);
    const std::string filled(static_cast<std::size_t>(share * cells), '#');
    line = fmt::format("[{:{}}] {:3.0f}%", filled, cells, 100 * share);
  }
  clear();
  console_.tell(Tone::faint, line + ' ' + shorten(message, 36));
  shown_ = true;
  if (done == total) clear();  // warnings may follow
}

void ProgressBar::clear() {
  if (std::exchange(shown_, false)) writeAll(STDERR_FILENO, "\r\x1b[K");
}

}  // namespace mortise::cli
