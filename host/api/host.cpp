#include "api/host.hpp"

#include <algorithm>
#include <array>

#include <mortise/base64.hpp>
#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "loader/packages/search_path.hpp"
#include "manifest/embedding.hpp"
#include "manifest/toml/file.hpp"
#include "run/context/attachments.hpp"
#include "run/context/files.hpp"
#include "run/later_turns.hpp"

namespace mortise::api {
namespace {

// The input of each operation is the type of its name.
constexpr std::string_view input_shapes = R"(
/** @pattern ^[A-Za-z0-9_-]{1,64}$ */
type RunId = string;
/** @minimum 0 @maximum 3000000000000 */
type Milliseconds = integer;
type Status = "running" | "interrupted" | "paused" | "done" | "limit" | "failed" | "cancelled";

type open = { store?: string };
type tool = {
  signature: string | { name: string, description?: string, parameters: object },
  effect?: "read" | "write" | "dangerous",
  idempotent?: boolean,
  timeout_ms?: Milliseconds,
  trusted?: boolean,
  external?: boolean,
  validates?: boolean,
  concurrent?: boolean,
};
type model = { name: string, concurrent?: boolean };
type policy = {
  /** @pattern ^[A-Za-z0-9_-]{1,64}$ */
  name: string,
  /** @minItems 1 */
  sees?: ("input" | "call" | "result" | "reply" | "answer")[],
  timeout_ms?: Milliseconds,
  concurrent?: boolean,
};
type load = { path?: string, text?: string, folder?: string, set?: string[], agent?: string };
type unload = { agent: string };
type run = {
  agent: string,
  input?: string,
  attachments?: { name?: string, media_type?: string, data: string }[],
  tool?: string,
  arguments?: object | string,
  run?: RunId,
  scope?: string,
  user?: string,
  conversation?: string,
  context?: Record<string, string>,
  wait?: boolean,
  events?: boolean,
};
type resume = {
  run: string,
  id?: string,
  approve?: true,
  deny?: string,
  edit?: object,
  answer?: string,
  result?: unknown,
  by?: string,
  wait?: boolean,
  events?: boolean,
};
type poll = { timeout_ms?: Milliseconds };
type message = { run: string, text: string };
type file = { run: string, id: string };
type cancel = { run: string };
type report = { run: string };
type runs = {
  status?: Status,
  scope?: string,
  conversation?: string,
  /** @minimum 1 @maximum 1000000 */
  limit?: integer,
};
type forget = { run?: string, scope?: string, older_than_ms?: Milliseconds };
)";

const types::Type& shapeOf(std::string_view operation) {
  // Never destroyed: a request may be under way while the program exits.
  static const auto& shapes = *new types::NamedTypes(types::parseDeclarations(input_shapes));
  return *shapes.types.find(operation)->second;
}

std::optional<std::string> optionalText(const Json& input, std::string_view key) {
  if (!findField(input, key)) return std::nullopt;
  return std::string(textField(input, key));
}

std::int64_t wholeNumber(const Json& input, std::string_view key, std::int64_t if_absent) {
  const auto number = numberField(input, key);
  return number ? static_cast<std::int64_t>(*number) : if_absent;
}

JsonObject eventOf(const std::string& run, std::string_view kind, Json body) {
  JsonObject event{{"run", run}, {"kind", kind}};
  event["body"] = std::move(body);
  return event;
}

JsonObject eventOf(const std::string& run, const run::JobEnd& end) {
  return eventOf(run, std::holds_alternative<run::Report>(end) ? "report" : "error",
                 encodeJson(end));
}

std::shared_ptr<store::Store> storeIn(const Json& options) {
  checkInput("open", shapeOf("open"), options);
  return store::openStore(optionalText(options, "store").value_or("memory"));
}

manifest::AgentSource sourceIn(const Json& input) {
  const auto path = optionalText(input, "path");
  const auto text = optionalText(input, "text");
  if (path.has_value() == text.has_value() || (path && findField(input, "folder"))) {
    throw Error(ErrorKind::usage, "load takes either `path`, or `text` and perhaps `folder`");
  }
  if (path) return manifest::readAgentSource(loader::findManifest(*path), textsField(input, "set"));
  if (text->size() > manifest::max_manifest_bytes) {
    throw Error(ErrorKind::usage, "a manifest has at most {}",
                formatSize(manifest::max_manifest_bytes));
  }
  const std::filesystem::path folder = textField(input, "folder");
  return {.name = "agent",
          .folder = manifest::folderOf(folder / "agent"),
          .text = *text,
          .overrides = textsField(input, "set")};
}

run::Request requestIn(const Json& input) {
  run::Request request{.input = std::string(textField(input, "input")),
                       .scope = std::string(textField(input, "scope")),
                       .user = std::string(textField(input, "user")),
                       .conversation = std::string(textField(input, "conversation")),
                       .context = objectField(input, "context"),
                       .attachments = run::attachmentsFromJson(field(input, "attachments")),
                       .tool = std::string(textField(input, "tool")),
                       .id = std::string(textField(input, "run"))};
  if (request.id.empty()) request.id = run::newRunId();
  const Json* arguments = findField(input, "arguments");
  if (request.tool.empty() ? arguments != nullptr
                           : !request.input.empty() || !request.attachments.empty()) {
    throw Error(ErrorKind::usage, "a run takes either `input`, or `tool` and its `arguments`");
  }
  if (!request.tool.empty()) request.input = arguments ? toText(*arguments) : "{}";
  return request;
}

}  // namespace

void checkInput(std::string_view operation, const types::Type& shape, const Json& input) {
  const types::Faults faults = types::validate(shape, input);
  if (faults.empty()) return;
  throw Error(ErrorKind::usage, "the input of `{}` is invalid:\n{}", operation,
              types::describe(faults));
}

struct Host::Operation {
  std::string_view name;
  Json (Host::*perform)(const Json&, const Callback&);
  bool takes_callback = false;
};

const Host::Operation* Host::findOperation(std::string_view name) {
  static constexpr auto operations = std::to_array<Operation>({
      {"run", &Host::start, true},
      {"resume", &Host::resume, true},
      {"tool", &Host::addTool, true},
      {"model", &Host::addModel, true},
      {"policy", &Host::addPolicy, true},
      {"load", &Host::load, true},
      {"unload", &Host::unload},
      {"poll", &Host::poll},
      {"message", &Host::message},
      {"file", &Host::file},
      {"cancel", &Host::cancel},
      {"report", &Host::report},
      {"runs", &Host::list},
      {"forget", &Host::forget},
  });
  const auto* found = std::ranges::find(operations, name, &Operation::name);
  return found == operations.end() ? nullptr : found;
}

Host::Host(const Json& options, KeepAlive keep_alive)
    : keep_alive_(std::move(keep_alive)),
      supervisor_(storeIn(options), {.embedder = [this] { return callbacks_->current(); },
                                     .current_agent = std::bind_front(&Host::currentAgent, this)}) {
}

void Host::close() {
  mailbox_.close();
  supervisor_.drain({.deadline = Clock::now()});
}

std::optional<Json> Host::perform(std::string_view operation, const Json& input,
                                  const Callback& callback) {
  const Operation* known = findOperation(operation);
  if (!known) return std::nullopt;
  checkInput(operation, shapeOf(operation), input);
  if (callback && !known->takes_callback) {
    throw Error(ErrorKind::usage, "`{}` takes no callback", operation);
  }
  return (this->*known->perform)(input, callback);
}

Json Host::addTool(const Json& input, const Callback& callback) {
  callbacks_->addTool(input, callback);
  return JsonObject();
}

Json Host::addModel(const Json& input, const Callback& callback) {
  callbacks_->addModel(input, callback);
  return JsonObject();
}

Json Host::addPolicy(const Json& input, const Callback& callback) {
  callbacks_->addPolicy(input, callback);
  return JsonObject();
}

Json Host::load(const Json& input, const Callback& output_checks) {
  manifest::AgentSource source = sourceIn(input);
  const std::shared_ptr<const agent::Embedder> embedder = callbacks_->current(output_checks);
  // The program's tools and policies join the agent as a plugin. An override adds it, since
  // overrides are stored with each run, and the manifest can still set the plugin's other keys.
  if (!embedder->tools.empty() || !embedder->policies.empty()) {
    source.overrides.push_back(fmt::format("plugins.{0}.plugin={0}", manifest::embedder_name));
  }
  agent::AgentPtr agent = agent::Agent::load(std::move(source), {.embedder = embedder});

  agent->logWarnings();
  JsonArray warnings;
  for (const Diagnostic& warning : agent->warnings()) warnings.emplace_back(describe(warning));
  const std::string handle = optionalText(input, "agent").value_or(run::newRunId());
  JsonObject loaded{{"agent", handle},
                    {"name", agent->manifest().name},
                    {"tools", toJsonArray(agent->allTools().names())},
                    {"warnings", std::move(warnings)}};
  const std::scoped_lock lock(mutex_);
  std::swap(agents_[handle], agent);  // any that it replaces is destroyed after the lock has gone
  return loaded;
}

Json Host::unload(const Json& input, const Callback& /*callback*/) {
  {
    // Holding the agent here means that its plugins are destroyed after the lock is released.
    const agent::AgentPtr last = findAgent(input);
    const std::scoped_lock lock(mutex_);
    agents_.erase(std::string(textField(input, "agent")));
  }
  supervisor_.agents().sweep();
  return JsonObject();
}

agent::AgentPtr Host::findAgent(const Json& input) {
  const std::string handle(textField(input, "agent"));
  const std::scoped_lock lock(mutex_);
  if (const auto found = agents_.find(handle); found != agents_.end()) return found->second;
  std::vector<std::string> handles;
  handles.reserve(agents_.size());
  for (const auto& [known, agent] : agents_) handles.push_back(known);
  throw Error(ErrorKind::not_found, "no agent is loaded as {}{}", shorten(handle, 80),
              suggestion(handle, handles));
}

/// The run's own agent if that is loaded, or else the only one with its name.
agent::AgentPtr Host::currentAgent(const store::RunRecord& record) {
  const std::scoped_lock lock(mutex_);
  std::map<std::string_view, agent::AgentPtr> namesakes;  // by snapshot
  for (const auto& [handle, agent] : agents_) {
    if (agent->snapshot() == record.manifest) return agent;
    if (agent->manifest().name == record.agent) namesakes[agent->snapshot()] = agent;
  }
  return namesakes.size() == 1 ? namesakes.begin()->second : nullptr;
}

Json Host::start(const Json& input, const Callback& listener) {
  return submit(run::RunJob::start(findAgent(input), requestIn(input)), input, listener);
}

Json Host::resume(const Json& input, const Callback& listener) {
  std::optional<run::Decision> decision = run::readDecision(input.as_object());
  if (decision) {
    decision->by = optionalText(input, "by").value_or(std::string(manifest::embedder_name));
  }
  return submit(run::RunJob::resume(std::string(textField(input, "run")), decision), input,
                listener);
}

Json Host::submit(run::RunJob job, const Json& input, const Callback& listener) {
  const std::string id = job.request.id;
  if (flagField(input, "events", listener != nullptr)) {
    job.controls.observer = [this, id, listener](const run::Event& step) {
      JsonObject event = eventOf(id, step.kind(), step.body());
      event["key"] = step.key;
      listener ? notify(*listener, "event", std::move(event)) : mailbox_.putStep(std::move(event));
    };
  }
  if (flagField(input, "wait", true)) return toJson(supervisor_.perform(std::move(job)));

  // A decision that names no call must not queue, or it could decide a call that nobody has seen.
  run::Launch launch{.may_queue = !job.decisions.empty() && !job.decisions.front().id.empty()};
  if (listener) {
    launch.on_free = [id, listener](const run::JobEnd& end) {
      notify(*listener, "event", eventOf(id, end));
    };
  } else {
    launch.on_end = [this, id](const run::JobEnd& end) { mailbox_.putEnd(eventOf(id, end)); };
  }
  return toJson(run::Report{.run = supervisor_.launch(std::move(job), std::move(launch))});
}

Json Host::poll(const Json& input, const Callback& /*callback*/) {
  return mailbox_.take(Duration(wholeNumber(input, "timeout_ms", 0)));
}

Json Host::message(const Json& input, const Callback& /*callback*/) {
  const store::Status status =
      supervisor_.post(std::string(textField(input, "run")), textField(input, "text"));
  return JsonObject{{"status", nameOf(status)}};
}

Json Host::file(const Json& input, const Callback& /*callback*/) {
  const auto [file, bytes] = run::readFileOfRun(
      supervisor_.store(), std::string(textField(input, "run")), textField(input, "id"));
  Json json = encodeJson(file);
  json.as_object()["data"] = encodeBase64(bytes);
  return json;
}

Json Host::cancel(const Json& input, const Callback& /*callback*/) {
  supervisor_.requestCancel(std::string(textField(input, "run")));
  return JsonObject();
}

Json Host::report(const Json& input, const Callback& /*callback*/) {
  const store::RunRecord record = supervisor_.find(std::string(textField(input, "run")));
  JsonObject report = toJson(run::currentReport(supervisor_.store(), record));
  if (const std::string tool = run::requestOf(record).tool; !tool.empty()) report["tool"] = tool;
  const agent::AgentPtr loaded = currentAgent(record);
  const std::scoped_lock lock(mutex_);
  for (const auto& [handle, agent] : agents_) {
    if (agent == loaded) report["agent"] = handle;
  }
  return report;
}

Json Host::list(const Json& input, const Callback& /*callback*/) {
  const store::RunFilter filter{.scope = optionalText(input, "scope"),
                                .conversation = optionalText(input, "conversation"),
                                .of_any_user = true,
                                .status = enumNamed<store::Status>(textField(input, "status"))};
  const auto most = static_cast<std::size_t>(wholeNumber(input, "limit", 100));
  JsonArray reports;
  for (const store::RunRecord& record : supervisor_.store().list(filter, most)) {
    reports.push_back(toJson(run::currentReport(supervisor_.store(), record)));
  }
  return JsonObject{{"runs", std::move(reports)}};
}

Json Host::forget(const Json& input, const Callback& /*callback*/) {
  store::RunFilter filter{.id = optionalText(input, "run"), .scope = optionalText(input, "scope")};
  if (findField(input, "older_than_ms")) {
    filter.updated_before = store::now() - Duration(wholeNumber(input, "older_than_ms", 0));
  }
  if (filter == store::RunFilter()) {
    throw Error(ErrorKind::usage, "say what to forget: a `run`, a `scope` or `older_than_ms`");
  }
  const store::Forgotten gone = supervisor_.forget(filter);
  return JsonObject{
      {"runs", gone.runs}, {"notes", gone.notes}, {"still_running", gone.still_running}};
}

}  // namespace mortise::api
