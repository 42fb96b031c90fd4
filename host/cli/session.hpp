#pragma once

#include <functional>
#include <optional>

#include "cli/commands.hpp"
#include "cli/terminal/live_view.hpp"
#include "run/supervisor/supervisor.hpp"

namespace mortise::cli {

/// Sees runs through for the person, or the script, at the other end of the console.
class Session {
 public:
  Session(const Options& options, Console& console, run::Supervisor& supervisor);

  using Work = std::function<run::Report(const run::Controls&)>;

  /// Does `work`, where it can be watched and interrupted. While the run then waits for a person
  /// who is here, it asks them and goes on.
  run::Report attend(const Work& work);

  /// Prints how a run stands, and gives the exit status for that.
  int conclude(const run::Report& report);

 private:
  run::Report watch(const Work& work);
  void printAnswer(const run::Report& report) const;
  void explainEnd(const run::Report& report) const;

  const Options& options_;
  Console& console_;
  run::Supervisor& supervisor_;
  std::optional<LiveView> view_;
  std::string streamed_;
  Duration worked_{};
};

int exitStatusOf(store::Status status);

}  // namespace mortise::cli
