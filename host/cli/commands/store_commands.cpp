// The commands that read or remove stored runs: runs, show, cancel and forget.
#include <algorithm>
#include <ctime>

#include <fmt/chrono.h>

#include <mortise/text.hpp>

#include "base/log.hpp"
#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/inputs.hpp"
#include "cli/terminal/approver.hpp"
#include "cli/terminal/narration.hpp"
#include "cli/terminal/table.hpp"
#include "journal/tree.hpp"
#include "run/context/files.hpp"
#include "run/later_turns.hpp"
#include "run/record_json.hpp"
#include "run/supervisor/supervisor.hpp"

namespace mortise::cli {
namespace {

std::string localTime(store::Time time) {
  return fmt::format("{:%F %T}", fmt::localtime(time.time_since_epoch().count() / 1000));
}

std::optional<store::Status> statusFilter(const Options& options) {
  if (!options.status) return std::nullopt;
  if (const auto status = enumNamed<store::Status>(*options.status)) return status;
  throw Error(ErrorKind::usage,
              "--status takes running, interrupted, paused, done, limit, failed or cancelled");
}

void printRuns(const std::vector<store::RunRecord>& records, const Console& console) {
  std::vector<Row> rows{{"RUN", "STATUS", "STARTED", "AGENT", "INPUT"}};
  for (const store::RunRecord& record : records) {
    rows.push_back({record.id, std::string(nameOf(record.status)), localTime(record.created),
                    record.agent,
                    replaceAll(shorten(run::requestOf(record).input, 40), "\n", " ")});
  }
  printTable(rows, console);
}

void printSteps(std::vector<run::Record> records, const Console& console) {
  journal::sortAsTree(records);
  for (const run::Record& record : records) {
    std::string time = localTime(record.time).substr(std::size("YYYY-MM-DD"));
    for (const Line& line : retell(record)) {
      console.print(fmt::format("{:8}  ", std::exchange(time, "")), Tone::faint);
      console.printLine(printable(line.text), line.tone);
    }
  }
}

void printField(std::string_view name, std::string_view text, const Console& console) {
  if (text.empty()) return;
  for (const Line& line : marked("", Tone::plain, fmt::format("{:14}", name), text)) {
    console.printLine(printable(line.text));
  }
}

void printRun(store::Store& store, const store::RunRecord& record, const Console& console) {
  const run::Report report = run::currentReport(store, record);
  const run::Request request = run::requestOf(record);
  const std::vector<run::Record> records = journal::readRecords(store, record.id);

  printField("Run", record.id, console);
  printField("Agent", record.agent, console);
  for (const manifest::Release& release : request.plugins)
    printField("Plugin", describe(release), console);
  printField("Scope", record.scope, console);
  printField("User", request.user, console);
  printField("Exposed by", join(report.exposed_by, ", "), console);
  printField("Conversation", request.conversation, console);
  printField("Started", localTime(record.created), console);
  printField("Input", request.input, console);
  for (const run::Attachment& file : request.attachments)
    printField("Attached", file.name, console);
  console.printLine("");
  printSteps(records, console);
  console.printLine("");
  printField("Status", nameOf(record.status), console);
  for (const run::Pending& pending : report.pending) {
    printField("Waiting",
               fmt::format("{}: {} {} (--id {})", nameOf(pending.kind), pending.tool,
                           writeJson(pending.arguments), pending.id),
               console);
    for (const std::string& turn : pending.later_turns) printField("Said since", turn, console);
  }
  printField("Error", report.error ? report.error->message : "", console);
  printField("Answer", report.answer.value_or(""), console);
  printField("Used", describe(run::usageOf(records)), console);
  if (record.updated > record.created) {
    printField("Took", formatDuration(record.updated - record.created), console);
  }
}

store::RunFilter forgetFilter(const Options& options, const run::Supervisor& supervisor) {
  store::RunFilter filter{.scope = options.scope};
  if (!options.run.empty()) filter.id = supervisor.find(options.run).id;
  if (options.older_than) {
    const auto age = parseDuration(*options.older_than);
    if (!age) throw Error(ErrorKind::usage, "--older-than takes a duration, such as 12h or 30d");
    filter.updated_before = store::now() - *age;
  }
  if (!filter.id && !filter.scope && !filter.updated_before) {
    throw Error(ErrorKind::usage, "say what to forget: a run, --scope or --older-than");
  }
  return filter;
}

}  // namespace

int runsCommand(const Options& options, Console& console) {
  const store::RunFilter filter{.scope = options.scope,
                                .agent = options.agent,
                                .conversation = options.conversation,
                                .of_any_user = true,
                                .status = statusFilter(options)};
  // One more than the limit is fetched, to learn whether there are older runs.
  const auto store = openStore(options);
  std::vector<store::RunRecord> records = store->list(filter, options.limit + 1);
  const bool more = records.size() > options.limit;
  if (more) records.pop_back();

  if (options.json) {
    for (const store::RunRecord& record : records)
      console.printLine(writeJson(run::runToJson(*store, record)));
  } else if (records.empty()) {
    console.tellLine(Tone::plain, "There are no runs to list.");
  } else {
    printRuns(records, console);
  }
  if (more) console.tellLine(Tone::faint, "There are older runs too; raise --limit to list them.");
  return exit_status::done;
}

int showCommand(const Options& options, Console& console) {
  const run::Supervisor supervisor(openStore(options), {.store_name = storeName(options)});
  const store::RunRecord record = supervisor.find(options.run);
  if (options.json) {
    console.printLine(writeJson(run::runWithJournalToJson(supervisor.store(), record)));
  } else {
    printRun(supervisor.store(), record, console);
  }
  if (!options.save.empty()) {
    prepareFolder(options.save);
    saveFiles(supervisor.store(), record.id,
              run::filesIn(journal::readRecords(supervisor.store(), record.id)), options.save,
              console);
  }
  return exit_status::done;
}

int cancelCommand(const Options& options, Console& console) {
  run::Supervisor supervisor(openStore(options), {.store_name = storeName(options)});
  const run::Report report = supervisor.cancel(options.run, userName());
  if (options.json) {
    console.printLine(encodeText(report));
  } else {
    console.tellLine(Tone::plain, fmt::format("Run {} is cancelled.", report.run));
  }
  return exit_status::done;
}

int forgetCommand(const Options& options, Console& console) {
  const run::Supervisor supervisor(openStore(options), {.store_name = storeName(options)});
  const auto [runs, notes, still_running] = supervisor.forget(forgetFilter(options, supervisor));
  if (options.json) {
    console.printLine(
        writeJson(JsonObject{{"runs", runs}, {"notes", notes}, {"still_running", still_running}}));
  } else {
    console.tellLine(Tone::plain, fmt::format("Forgot {} and {}.", countOf(runs, "run", "runs"),
                                              countOf(notes, "note", "notes")));
  }
  if (options.scope && options.run.empty() && !options.older_than) {
    console.tellLine(
        Tone::waiting,
        "Its indexes and logins are erased too. The files in its own folders, such as its "
        "documents, remain.");
  }
  if (still_running == 0) return exit_status::done;
  console.tellLine(Tone::bad, fmt::format("mortise: {} still running; cancel first, then forget",
                                          countOf(still_running, "run is", "runs are")));
  return runs == 0 && notes == 0 ? exit_status::usage : exit_status::failed;
}

}  // namespace mortise::cli
