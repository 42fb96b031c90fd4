#include "eval/reports/plot.hpp"

#include <algorithm>
#include <cmath>

namespace mortise::eval {
namespace {

// The edges of the plotted area, in a picture of 720 by 340.
constexpr double left_edge = 64;
constexpr double right_edge = 696;
constexpr double top_edge = 16;
constexpr double bottom_edge = 284;

/// 1, 2 or 5 times a power of ten, such that at most six steps pass `most`.
double tickStep(double most) {
  for (double power = 1;; power *= 10) {
    for (const double factor : {1, 2, 5}) {
      if (6 * factor * power > most) return factor * power;
    }
  }
}

double heightOf(double accuracy) {
  return bottom_edge - accuracy * (bottom_edge - top_edge);
}

std::string svgLine(std::string_view style, double x1, double y1, double x2, double y2) {
  return fmt::format(R"(<line class="{}" x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}"/>)", style,
                     x1, y1, x2, y2);
}

std::string svgText(std::string_view anchor, double x, double y, std::string_view text) {
  return fmt::format(R"(<text text-anchor="{}" x="{:.1f}" y="{:.1f}">{}</text>)", anchor, x, y,
                     text);
}

}  // namespace

std::string plotOf(std::span<const Summary> summaries) {
  const double most = std::ranges::max(summaries, {}, &Summary::tokens).tokens;
  const double step = tickStep(most);
  const int ticks = static_cast<int>(most / step) + 1;
  const auto across = [&](double tokens) {
    return left_edge + tokens / (ticks * step) * (right_edge - left_edge);
  };

  std::string svg =
      R"(<svg viewBox="0 0 720 340" role="img" aria-label="Accuracy against tokens">)";
  for (int percent = 0; percent <= 100; percent += 25) {
    const double y = heightOf(percent / 100.0);
    svg += svgLine("grid", left_edge, y, right_edge, y);
    svg += svgText("end", left_edge - 16, y + 4, fmt::format("{}%", percent));
  }
  for (int tick = 0; tick <= ticks; ++tick) {
    svg += svgText("middle", across(tick * step), bottom_edge + 26,
                   fmt::format("{:.0f}", tick * step));
  }
  svg += svgText("middle", (left_edge + right_edge) / 2, bottom_edge + 50, "tokens a question");

  for (const Summary& summary : summaries) {
    const double x = across(summary.tokens);
    svg +=
        svgLine("interval", x, heightOf(summary.interval.low), x, heightOf(summary.interval.high));
  }
  for (int number = 0; const Summary& summary : summaries) {
    const double x = across(summary.tokens);
    const double y = heightOf(summary.accuracy);
    svg += fmt::format(R"(<g class="point"><circle cx="{:.1f}" cy="{:.1f}" r="10"/>{}</g>)", x, y,
                       svgText("middle", x, y + 4, std::to_string(++number)));
  }
  return svg + "</svg>";
}

}  // namespace mortise::eval
