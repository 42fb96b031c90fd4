// The commands that do work: run, chat, resume, replay and call.
#include <ranges>

#include <mortise/text.hpp>

#include "base/log.hpp"
#include "base/random.hpp"
#include "base/system/file.hpp"
#include "cli/files.hpp"
#include "cli/inputs.hpp"
#include "cli/session.hpp"
#include "cli/terminal/approver.hpp"
#include "cli/terminal/interruption.hpp"
#include "cli/terminal/line_editor.hpp"
#include "run/context/attachments.hpp"

namespace mortise::cli {
namespace {

constexpr std::size_t remembered_inputs = 100;

run::Request requestFrom(const Options& options, Console& console) {
  std::vector<run::Attachment> attachments;
  std::ranges::transform(options.attachments, std::back_inserter(attachments), attachmentFrom);
  return {.input = options.text == "-" ? console.readAll() : options.text,
          .scope = options.scope.value_or(""),
          .conversation = options.conversation.value_or(""),
          .context = contextFrom(options),
          .attachments = std::move(attachments),
          .tool = options.tool};
}

/// Fills the editor's history with this conversation's stored inputs, so no history file is needed.
void recallInputs(store::Store& store, const run::Request& request, LineEditor& editor) {
  const auto earlier =
      store.list({.scope = request.scope, .conversation = request.conversation}, remembered_inputs);
  for (const store::RunRecord& record : std::views::reverse(earlier)) {
    editor.remember(run::requestOf(record).input);
  }
}

std::optional<std::string> nextInput(std::optional<LineEditor>& editor, Console& console,
                                     Session& session) {
  if (!editor) return console.readLine();
  if (auto unsent = session.takeUnsent()) return unsent;
  const LineEditor::Input input = editor->read("you> ");
  if (input.kind == LineEditor::Input::Kind::ended) return std::nullopt;
  if (!input.text.empty()) editor->remember(input.text);
  return input.text;
}

/// A terminal quotes or escapes the path of a file that is dropped on it.
std::filesystem::path typedPath(std::string_view text) {
  const bool is_quoted =
      text.size() > 1 && text.front() == text.back() && (text[0] == '\'' || text[0] == '"');
  const std::string path =
      is_quoted ? std::string(text.substr(1, text.size() - 2)) : replaceAll(text, "\\ ", " ");
  return path.starts_with("~/") ? environmentVariable("HOME").value_or("~") + path.substr(1) : path;
}

void attach(std::string_view path, run::Request& request, const Console& console) try {
  if (path.empty()) throw Error(ErrorKind::usage, "say which file, as in /attach report.pdf");
  std::vector<run::Attachment> all = request.attachments;
  all.push_back(attachmentFrom(typedPath(path)));
  std::vector<run::Attachment> tried = all;  // so that a refusal does not cost the next message
  run::readAttachments(tried);
  request.attachments = std::move(all);
  console.tellLine(Tone::faint, tried.back().name + " goes with your next message.");
} catch (const Error& error) {
  if (!console.interactive()) throw;
  console.tellLine(Tone::bad, error.what());
}

/// Returns false if `input` is no command, and so is for the agent.
bool obeyChatCommand(std::string_view input, run::Request& request, const Console& console) {
  if (input == "/new") {
    request.conversation = randomId(8);
    console.tellLine(Tone::faint,
                     fmt::format("This is a new conversation, {}.", request.conversation));
    return true;
  }
  if (input != "/help") return false;
  console.tellLine(Tone::faint,
                   "/attach FILE  sends a document or an image with your next message\n"
                   "/new          starts a conversation that knows nothing of this one\n"
                   "Enter         while the agent works, tells it what you have typed\n"
                   "Ctrl-C        stops an answer\n"
                   "Ctrl-D        ends the chat\n"
                   "Up            brings back what you typed before");
  return true;
}

bool hasQuota(const agent::AgentSpec& spec) {
  const auto is_capped = [](const manifest::ToolSettings& tool) { return tool.quota.has_value(); };
  return spec.manifest.limits.per_scope.per > Duration() ||
         std::ranges::any_of(spec.manifest.tools, is_capped) ||
         std::ranges::any_of(spec.inner, [](const auto& inner) { return hasQuota(*inner.second); });
}

/// Left open, a stored call could be approved or resumed after its caller was told that it failed.
void closeCall(run::Supervisor& supervisor, const std::string& id) try {
  supervisor.cancel(id);
} catch (const Error& error) {  // the caller must still hear what came of the call
  logAt(LogLevel::warning, "cannot close run {}, so cancel it: {}", id, error.what());
}

/// `mortise call` leaves nothing to resume, so a pause becomes this error. If the tool
/// may have run, the message warns against calling it again.
std::string whyCallEnded(const run::Pending& pending) {
  if (pending.kind == run::PendingKind::unknown_outcome) {
    return fmt::format(
        "nobody knows whether {} took effect, since {}; check before calling it again",
        pending.tool, pending.reason);
  }
  return fmt::format("{} needs a person's decision ({}); call it on a terminal", pending.tool,
                     nameOf(pending.kind));
}

}  // namespace

int runCommand(const Options& options, Console& console) {
  const auto agent = loadAgent(options, agent::Keys::required);
  const run::Request request = requestFrom(options, console);
  run::Supervisor supervisor(openStore(options));
  Session session(options, console, supervisor);
  return session.conclude(session.perform(run::RunJob::start(agent, request)));
}

int chatCommand(const Options& options, Console& console) {
  const auto agent = loadAgent(options, agent::Keys::required);
  run::Request request = requestFrom(options, console);
  if (request.conversation.empty()) request.conversation = randomId(8);
  run::Supervisor supervisor(openStore(options));
  Session session(options, console, supervisor,
                  console.outputIsTerminal() && !agent->manifest().output);

  std::optional<LineEditor> editor;
  if (console.interactive()) {
    recallInputs(supervisor.store(), request, editor.emplace());
    session.takeMessages();
    console.tellLine(Tone::faint, fmt::format("Talking with {}. Ctrl-D ends, and /help says more; "
                                              "--conversation {} takes it up again.",
                                              agent->manifest().name, request.conversation));
  }
  int status = exit_status::done;
  while (auto input = nextInput(editor, console, session)) {
    if (trim(*input).empty()) continue;
    if (const std::string_view line = trim(*input);
        line == "/attach" || line.starts_with("/attach ")) {
      attach(trim(line.substr(std::size("/attach") - 1)), request, console);
      continue;
    }
    if (editor && obeyChatCommand(trim(*input), request, console)) continue;
    request.input = std::move(*input);
    status = session.conclude(session.perform(run::RunJob::start(agent, request)));
    request.attachments.clear();
    // At the keyboard, Ctrl-C stops only the turn.
    const int signal = Interruption::latestSignal();
    if (signal != 0 && (!editor || signal != SIGINT)) return status;
  }
  return editor ? exit_status::done : status;
}

int resumeCommand(const Options& options, Console& console) {
  std::optional<run::Decision> decision;
  if (options.verdict) {
    decision = {options.pending_id, *options.verdict, options.decision_text, userName()};
  } else if (!options.pending_id.empty()) {
    throw Error(ErrorKind::usage, "--id goes with a decision, such as --approve");
  }
  run::Supervisor supervisor(openStore(options), {.store_name = storeName(options)});
  Session session(options, console, supervisor);
  return session.conclude(session.perform(run::RunJob::resume(options.run, decision)));
}

int replayCommand(const Options& options, Console& console) {
  run::Supervisor supervisor(openStore(options), {.store_name = storeName(options)});
  const run::Report report = supervisor.replay(options.run, options.overrides);
  const bool diverged = report.error && report.error->kind == ErrorKind::divergence;
  if (options.json) {
    console.printLine(encodeText(report));
  } else if (diverged) {
    console.tellLine(Tone::bad, "mortise: " + report.error->message);
  } else {
    if (report.answer) console.printLine(*report.answer);
    console.tellLine(Tone::good,
                     fmt::format("The strategy agrees with the journal; the status is {}.",
                                 nameOf(report.status)));
  }
  return exitStatusOf(report.status);
}

int callCommand(const Options& options, Console& console) {
  const auto agent = loadAgent(options, agent::Keys::optional);
  run::Request request = requestFrom(options, console);
  if (request.input.empty()) request.input = "{}";
  // A quota is charged in the store that has the run. With none, only the tool's notes go there.
  const auto kept = openStore(options);
  run::Supervisor supervisor(hasQuota(*agent->spec()) ? kept : store::openStore("memory"),
                             {.notes = kept});
  Options quietly = options;
  quietly.quiet = !options.verbose;
  Session session(quietly, console, supervisor);
  run::Report report = session.perform(run::RunJob::start(agent, request));
  if (!report.ended()) closeCall(supervisor, report.run);
  if (report.status == store::Status::paused) {
    report.status = store::Status::failed;
    report.error = {ErrorKind::plugin, whyCallEnded(report.pending.front())};
  } else if (report.status == store::Status::interrupted) {
    report.error = {ErrorKind::interrupted, "the call was interrupted, and may have taken effect"};
  }
  return session.conclude(report);
}

}  // namespace mortise::cli
