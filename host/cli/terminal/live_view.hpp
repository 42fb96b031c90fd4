#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "cli/terminal/console.hpp"
#include "cli/terminal/markdown.hpp"
#include "run/request.hpp"

namespace mortise::cli {

/// Shows a run on stderr as it happens. While it lives, the log goes through it too, so that a
/// warning does not land in the middle of a line.
class LiveView {
 public:
  explicit LiveView(const Console& console, bool renders_markdown = false);
  ~LiveView();
  LiveView(const LiveView&) = delete;
  LiveView& operator=(const LiveView&) = delete;

  void show(const run::Event& event);

  /// Ends the line, and gives the streamed text if that is the last thing on the screen.
  std::string finish();

 private:
  void showDraft(const run::Event& event);
  void endLine();

  const Console& console_;
  std::mutex mutex_;  // guards all below
  std::optional<MarkdownWriter> markdown_;
  std::string streamed_;
  std::string streaming_key_;
  bool in_line_ = false;
};

}  // namespace mortise::cli
