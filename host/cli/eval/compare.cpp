#include <algorithm>
#include <charconv>

#include <fcntl.h>

#include <mortise/text.hpp>

#include "base/log.hpp"
#include "base/names.hpp"
#include "base/random.hpp"
#include "cli/eval/modes.hpp"
#include "cli/eval/output_file.hpp"
#include "cli/eval/view.hpp"
#include "cli/inputs.hpp"
#include "cli/terminal/interruption.hpp"
#include "cli/terminal/narration.hpp"
#include "eval/reports/page.hpp"
#include "eval/reports/summary.hpp"
#include "eval/reports/training_data.hpp"
#include "loader/packages/search_path.hpp"

namespace mortise::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_evaluation_id = 64;
constexpr auto tone_names =
    enumNames<Tone>("plain", "faint", "strong", "call", "good", "bad", "waiting");

/// Checks that the output files can be written and are none of the inputs, before any model call is
/// paid for.
void checkOutputs(const Options& options) {
  const EvalOptions& eval = options.eval;
  std::vector<std::string> taken = eval.paths;
  taken.insert(taken.end(), {eval.judge, storeLocation(options)});
  for (const std::string& path : {eval.html, eval.training_data}) {
    if (path.empty()) continue;
    std::error_code unknown;
    const auto is_same = [&](const std::string& other) {
      return path == other || fs::equivalent(path, other, unknown);
    };
    if (std::ranges::any_of(taken, is_same)) {
      throw Error(ErrorKind::usage, "{} would be overwritten; give the output another name", path);
    }
    taken.push_back(path);
    const bool existed = fs::exists(fs::symlink_status(path, unknown));
    const OutputFile trial(path, O_APPEND);
    if (!existed) fs::remove(path, unknown);
  }
}

/// From "80", "80%" or "0.8".
double thresholdOf(std::string_view text) {
  const bool has_sign = text.ends_with('%');
  if (has_sign) text.remove_suffix(1);
  double value = -1;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
  if (end == text.data() + text.size() && value >= 0 && value <= 100) {
    return has_sign || value > 1 ? value / 100 : value;
  }
  throw Error(ErrorKind::usage, "--fail-under takes an accuracy, such as 80% or 0.8");
}

eval::Evaluation evaluationFrom(const Options& options) {
  const EvalOptions& given = options.eval;
  const std::string_view usual_method = given.judge.empty() ? "auto" : "judge";
  eval::Evaluation evaluation{
      .data = given.paths.back(),
      .method = eval::methodNamed(given.score.empty() ? usual_method : given.score),
      .call_match = given.exact_calls ? eval::CallMatch::exact : eval::CallMatch::loose,
      .context = contextFrom(options),
      .scope = options.scope,
      .jobs = given.jobs,
      .keep_steps = !given.html.empty() || !given.training_data.empty()};
  if (!given.judge.empty() && evaluation.method != eval::Method::judge) {
    throw Error(ErrorKind::usage, "--judge goes with --score judge, not --score {}", given.score);
  }
  evaluation.questions = eval::readQuestions(evaluation.data);
  if (given.sample > 0) {
    evaluation.questions = eval::sampleOf(std::move(evaluation.questions), given.sample);
  }
  evaluation.contenders =
      eval::loadContenders({.manifests = {given.paths.begin(), given.paths.end() - 1},
                            .strategies = given.strategies,
                            .variants = given.variants,
                            .overrides = options.overrides,
                            .repeats = given.repeats});
  if (evaluation.method == eval::Method::judge) {
    const bool has_judge = !given.judge.empty();
    evaluation.judge = eval::loadJudge(manifest::readAgentSource(
        loader::findManifest(has_judge ? given.judge : given.paths.front()),
        has_judge ? std::vector<std::string>() : options.overrides));
  }
  evaluation.check();
  return evaluation;
}

std::string chooseId(const EvalOptions& given, const eval::Bookmark& bookmark,
                     const Console& console) {
  if (given.id.size() > max_evaluation_id) {
    throw Error(ErrorKind::usage, "--id has at most {} bytes", max_evaluation_id);
  }
  if (!given.id.empty()) return given.id;
  std::string unfinished = bookmark.id();
  if (given.fresh || unfinished.empty()) return randomId(8);
  console.tellLine(Tone::faint,
                   fmt::format("Going on with evaluation {}; --fresh starts again.", unfinished));
  return unfinished;
}

void runWatched(eval::Evaluation& evaluation, const eval::Ledger& ledger, const Options& options,
                const Console& console) {
  EvalView view(options, console);
  for (const eval::Contender& contender : evaluation.contenders) contender.agent->logWarnings();
  const Interruption interruption;
  try {
    runTrials(evaluation, ledger, interruption.token(),
              [&](std::size_t done, std::size_t total, std::size_t right) {
                view.show(done, total, fmt::format(", {} right", right));
              });
  } catch (const Error& error) {
    if (storeLocation(options) == "memory") throw;
    throw Error(error.kind(), "{}\nThe same command goes on from here.", error.what());
  }
}

void printSummary(const eval::Evaluation& evaluation, const Console& console) {
  const auto rows = tableOf(evaluation);
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    std::ranges::transform(row, widths, widths.begin(), [](const auto& cell, std::size_t width) {
      return std::max(cell.size(), width);
    });
  }
  console.printLine(headlineOf(evaluation) + '\n', Tone::strong);
  for (const auto& row : rows) {
    std::string line = fmt::format("{:{}}", row.front(), widths.front());
    for (std::size_t column = 1; column < row.size(); ++column) {
      line += fmt::format("  {:>{}}", row[column], widths[column]);
    }
    console.printLine(line, &row == rows.data() ? Tone::faint : Tone::plain);
  }
  const std::vector<std::string> remarks = remarksOn(evaluation);
  if (!remarks.empty()) console.printLine('\n' + printable(join(remarks, "\n")));
}

std::vector<eval::StepLine> stepLines(const run::Record& record) {
  std::vector<eval::StepLine> lines;
  for (auto& [tone, text] : retell(record)) lines.push_back({tone_names.of(tone), std::move(text)});
  return lines;
}

void writeOutputs(const eval::Evaluation& evaluation, const EvalOptions& given,
                  const Console& console) {
  if (!given.html.empty()) OutputFile(given.html, O_TRUNC).write(pageOf(evaluation, stepLines));
  if (given.training_data.empty()) return;
  const std::vector<std::string> lines = trainingDataOf(evaluation);
  OutputFile(given.training_data, O_TRUNC).write(lines.empty() ? "" : join(lines, "\n") + '\n');
  console.tellLine(Tone::faint, fmt::format("Wrote {} to {}.", countOf(lines.size(), "run", "runs"),
                                            given.training_data));
}

/// The exit status. An agent whose every trial failed or went unjudged fails at any threshold.
int statusOfEvaluation(const eval::Evaluation& evaluation, double threshold,
                       const Console& console) {
  int status = exit_status::done;
  for (const eval::Contender& contender : evaluation.contenders) {
    const double accuracy = summarise(contender).accuracy;
    const bool under = accuracy + 1e-9 < threshold;
    const bool broken = std::ranges::all_of(contender.trials, [](const eval::Trial& trial) {
      return trial.report.status == store::Status::failed || trial.unjudged;
    });
    if (under) {
      console.tellLine(Tone::bad, fmt::format("mortise: {} scored {:.4g}%, which is under {:.4g}%",
                                              contender.label, 100 * accuracy, 100 * threshold));
    }
    if (under || broken) status = exit_status::failed;
  }
  return status;
}

}  // namespace

int compareAgents(const Options& options, Console& console) {
  const EvalOptions& given = options.eval;
  if (!given.topics.empty()) throw Error(ErrorKind::usage, "--topic goes with --generate");
  const double threshold = thresholdOf(given.fail_under.value_or("0"));
  eval::Evaluation evaluation = evaluationFrom(options);
  checkOutputs(options);

  run::Supervisor supervisor(openStore(options));
  const eval::Bookmark bookmark(supervisor.store(), evaluation.description());
  const eval::Ledger ledger(supervisor, chooseId(given, bookmark, console));
  bookmark.set(ledger.id());
  runWatched(evaluation, ledger, options, console);

  if (options.json) {
    JsonObject json = toJson(evaluation);
    json["id"] = ledger.id();
    console.printLine(writeJson(json));
  } else {
    printSummary(evaluation, console);
  }
  writeOutputs(evaluation, given, console);
  bookmark.remove();
  if (!options.json && given.id.empty() && storeLocation(options) != "memory") {
    console.tellLine(Tone::faint, fmt::format("To reuse these runs, add --id {}", ledger.id()));
  }
  return statusOfEvaluation(evaluation, threshold, console);
}

}  // namespace mortise::cli
