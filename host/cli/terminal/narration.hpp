// The journal in words, for the live view and for `show`.
#pragma once

#include <concepts>
#include <string>
#include <vector>

#include "cli/terminal/console.hpp"
#include "run/report.hpp"
#include "run/request.hpp"

namespace mortise::cli {

struct Line {
  Tone tone = Tone::plain;
  std::string text;
};

/// The lines for an event, indented by its depth. Each text in it is cut at `max_bytes`. It leaves
/// out a reply's own text, which the live view has already streamed.
std::vector<Line> narrate(const run::Event& event, std::size_t max_bytes);

/// The lines for an entry of a stored run, with a reply's text and what it used.
std::vector<Line> retell(const run::Record& record);

/// `text` as lines: `marker` starts the first, and the rest are indented to match.
std::vector<Line> marked(std::string_view key, Tone tone, std::string_view marker,
                         std::string_view text);

/// "3 replies, 2 calls, 1 correction, 1200 tokens in, 56 out"
std::string describe(const run::Usage& usage);

std::string countOf(std::integral auto count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

}  // namespace mortise::cli
