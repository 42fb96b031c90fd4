#pragma once

#include <deque>
#include <optional>

#include "cli/commands.hpp"
#include "cli/terminal/live_view.hpp"
#include "run/supervisor/supervisor.hpp"

namespace mortise::cli {

/// Performs runs for a command: shows their steps, asks for decisions and prints the outcome.
class Session {
 public:
  Session(const Options& options, Console& console, run::Supervisor& supervisor,
          bool renders_markdown = false);

  /// Does `job`, which the user can watch and interrupt. While the run is paused and there is a
  /// terminal, it asks the user for the decision and resumes the run.
  run::Report perform(run::RunJob job);

  /// Prints how a run stands, and gives the exit status for that.
  int conclude(const run::Report& report);

  /// From now on, a line that is typed while a run works is a message to it.
  void takeMessages() { takes_messages_ = true; }

  /// The oldest such line that came too late for its run.
  std::optional<std::string> takeUnsent();

 private:
  void send(const std::string& run, std::string_view line, const std::stop_token& stop);
  /// Does one job, with the live view as its observer and Ctrl-C as its interrupt.
  run::Report watch(run::RunJob job);
  void printAnswer(const run::Report& report) const;
  void explainEnd(const run::Report& report) const;

  const Options& options_;
  Console& console_;
  run::Supervisor& supervisor_;
  bool renders_markdown_;
  bool takes_messages_ = false;
  std::deque<std::string> unsent_;
  std::optional<LiveView> view_;
  std::string streamed_text_;
  Duration working_time_{};
};

int exitStatusOf(store::Status status);

}  // namespace mortise::cli
