#include "cli/session.hpp"

#include <algorithm>
#include <array>

#include <mortise/text.hpp>

#include "cli/files.hpp"
#include "cli/inputs.hpp"
#include "cli/terminal/approver.hpp"
#include "cli/terminal/interruption.hpp"
#include "cli/terminal/narration.hpp"
#include "cli/terminal/typing.hpp"
#include "run/later_turns.hpp"

namespace mortise::cli {

using store::Status;

int exitStatusOf(Status status) {
  if (status == Status::done) return exit_status::done;
  if (status == Status::paused) return exit_status::paused;
  return status == Status::limit ? exit_status::limit : exit_status::failed;
}

Session::Session(const Options& options, Console& console, run::Supervisor& supervisor,
                 bool renders_markdown)
    : options_(options),
      console_(console),
      supervisor_(supervisor),
      renders_markdown_(renders_markdown) {
  const bool watched = options.verbose || (console.errorIsTerminal() && !options.json);
  if (watched && !options.quiet) view_.emplace(console, renders_markdown);
  if (!options.save.empty()) prepareFolder(options.save);
}

run::Report Session::perform(run::RunJob job) {
  working_time_ = {};
  run::Report report = watch(std::move(job));
  while (report.status == Status::paused && console_.interactive() && !options_.json) {
    const bool has_message = supervisor_.hasNewMessage(report.run);
    const auto decision = has_message ? std::nullopt : askInPlace(report.pending.front(), console_);
    if (!decision && !has_message) break;
    try {
      report = watch(run::RunJob::resume(report.run, decision));
    } catch (const Error& error) {
      // A faulty decision, such as an edit that is not JSON, leaves the run paused: ask again.
      // So does one that a later turn has overtaken, whose call then has another id.
      constexpr std::array may_try_again{ErrorKind::usage, ErrorKind::conflict, ErrorKind::policy};
      if (std::ranges::count(may_try_again, error.kind()) == 0) throw;
      report = run::currentReport(supervisor_.store(), supervisor_.find(report.run));
      if (report.status != Status::paused) throw;
      console_.tellLine(Tone::bad, error.what());
    }
  }
  return report;
}

run::Report Session::watch(run::RunJob job) {
  const Interruption interruption;
  job.controls.interrupt = interruption.token();
  if (view_) job.controls.observer = [this](const run::Event& event) { view_->show(event); };
  const auto began = Clock::now();
  if (job.request.id.empty()) job.request.id = run::newRunId();
  std::optional<Typing> typing;
  if (takes_messages_) typing.emplace(std::bind_front(&Session::send, this, job.request.id));
  run::Report report = supervisor_.perform(std::move(job));
  typing.reset();
  working_time_ += since(began);
  if (view_) streamed_text_ = view_->finish();
  return report;
}

void Session::send(const std::string& run, std::string_view line, const std::stop_token& stop) {
  try {
    // The run may not be stored yet.
    while (!supervisor_.store().find(run) && Cancellation{.token = stop}.sleep(Duration(10))) {
    }
    supervisor_.post(run, line);
    console_.tellLine(Tone::faint, "The agent will read that before its next step.");
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::conflict || error.kind() == ErrorKind::not_found) {
      unsent_.emplace_back(line);
    } else {
      console_.tellLine(Tone::bad, error.what());
    }
  }
}

std::optional<std::string> Session::takeUnsent() {
  if (unsent_.empty()) return std::nullopt;
  std::string line = std::move(unsent_.front());
  unsent_.pop_front();
  return line;
}

int Session::conclude(const run::Report& report) {
  try {
    options_.json ? console_.printLine(encodeText(report)) : printAnswer(report);
    if (!options_.save.empty())
      saveFiles(supervisor_.store(), report.run, report.files, options_.save, console_);
  } catch (const Error& error) {
    // Only the output failed. Say that the work was done, or the user may start it again.
    const bool kept = options_.tool.empty() && storeLocation(options_) != "memory";
    throw Error(error.kind(), "{}\nThe {} was made, and its status is {}{}", error.what(),
                options_.tool.empty() ? "run" : "call", nameOf(report.status),
                kept ? ". To see it: mortise show " + report.run + storeFlag(options_.store) : ".");
  }
  if (!options_.json) explainEnd(report);
  if (view_) {
    console_.tellLine(Tone::faint, fmt::format("[{}, {}; run {}]", describe(report.usage),
                                               formatDuration(working_time_), report.run));
  }
  return exitStatusOf(report.status);
}

void Session::printAnswer(const run::Report& report) const {
  if (!report.answer) return;
  const bool on_screen = console_.isOneStream() && streamed_text_ == trim(*report.answer);
  if (!on_screen && renders_markdown_) {
    MarkdownWriter([&](Tone tone, std::string_view text) {
      console_.print(text, tone);
    }).add(*report.answer + '\n');
  } else if (!on_screen) {
    console_.printLine(*report.answer);
  }
  if (report.unconfirmed) {
    console_.tellLine(Tone::waiting, "This answer did not pass the strategy's own checks.");
  }
}

void Session::explainEnd(const run::Report& report) const {
  if (report.error) console_.tellLine(Tone::bad, "mortise: " + report.error->message);
  if (!report.files.empty() && options_.save.empty()) {
    const bool kept = storeLocation(options_) != "memory";
    console_.tellLine(
        Tone::plain,
        fmt::format("Its tools gave {}. {}", countOf(std::ssize(report.files), "file", "files"),
                    kept ? fmt::format("To get them: mortise show {} --save .{}", report.run,
                                       storeFlag(options_.store))
                         : "To keep such files, give --save."));
  }
  if (report.status == Status::paused) explainPause(report, options_.store, console_);
  if (report.ended() || !options_.tool.empty()) return;  // a single call is not resumed
  if (storeLocation(options_) == "memory") {
    console_.tellLine(Tone::waiting, "The store is in memory, so the run ends with this program.");
  } else if (report.status != Status::paused) {
    console_.tellLine(Tone::plain, "To go on: " + resumeCommandLine(report.run, options_.store));
  }
}

}  // namespace mortise::cli
