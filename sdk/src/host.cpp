#include <algorithm>
#include <array>
#include <limits>

#include <mortise/base64.hpp>
#include <mortise/detail/entry.hpp>
#include <mortise/host.hpp>

#include "request.hpp"

namespace mortise {
namespace {

using detail::borrow;
using detail::copyText;
using detail::severity_names;
using Handler = std::function<Result(Context&)>;

std::optional<Result> handle(const detail::Operation& operation, const Json& input) {
  constexpr std::array<std::string_view, 6> known = {"call",  "review", "complete",
                                                     "embed", "event",  "log"};
  if (std::ranges::find(known, operation.name) == known.end()) return std::nullopt;
  Context context(operation.host, input);
  return (*static_cast<Handler*>(operation.instance))(context);
}

mortise_status invokeHandler(void* data, mortise_text operation, mortise_text json,
                             mortise_context* context, mortise_sink* sink) {
  return detail::serve(handle, {{operation.data, operation.size}, data, context}, json, sink);
}

void releaseHandler(void* data) {
  delete static_cast<Handler*>(data);
}

Json resultIn(mortise_status status, const detail::PartSink& sink) {
  if (sink.out_of_memory) throw std::bad_alloc();
  Json json = detail::jsonIn(sink.parts);
  if (status == MORTISE_OK) return json;
  throw HostError(std::string(textField(json, "kind")), sink.parts.at(0).data);
}

Json ask(mortise_host host, std::string_view operation, JsonObject input, Handler handler = {}) {
  const std::string json = writeJson(std::move(input));
  const mortise_callback callback{.size = sizeof callback,
                                  .data = handler ? new Handler(std::move(handler)) : nullptr,
                                  .invoke = invokeHandler,
                                  .release = releaseHandler};
  detail::PartSink sink;
  const mortise_status status = mortise_request(host, borrow(operation), borrow(json),
                                                callback.data ? &callback : nullptr, &sink);
  return resultIn(status, sink);
}

Pending readPending(std::string run, const Json& json) {
  return {.run = std::move(run),
          .id = copyText(json, "id"),
          .kind = copyText(json, "kind"),
          .tool = copyText(json, "tool"),
          .arguments = field(json, "arguments"),
          .question = copyText(json, "question"),
          .reason = copyText(json, "reason"),
          .later_turns = textsField(json, "later_turns"),
          .expires = std::string(textField(json, "expires"))};
}

Report readReport(Json json) {
  Report report{.run = copyText(json, "run"),
                .status = copyText(json, "status"),
                .answer = copyText(json, "answer"),
                .output = field(json, "output"),
                .unconfirmed = flagField(json, "unconfirmed"),
                .error = copyText(field(json, "error"), "message"),
                .error_kind = copyText(field(json, "error"), "kind")};
  for (const Json& item : arrayField(json, "pending")) {
    report.pending.push_back(readPending(report.run, item));
  }
  report.exposed_by = textsField(json, "exposed_by");
  for (const Json& file : arrayField(json, "files")) {
    report.files.push_back({report.run, copyText(file, "id"), copyText(file, "name"),
                            copyText(file, "media_type"),
                            static_cast<std::size_t>(integerField(file, "size").value_or(0))});
  }
  report.json = std::move(json);
  return report;
}

Event readEvent(const Json& json) {
  return {.run = copyText(json, "run"),
          .kind = copyText(json, "kind"),
          .key = copyText(json, "key"),
          .body = field(json, "body")};
}

Json askWatched(mortise_host host, std::string_view operation, JsonObject input,
                const Watch& watch) {
  if (!watch.listener) {
    if (watch.poll) input["events"] = true;
    return ask(host, operation, std::move(input));
  }
  return ask(host, operation, std::move(input), [listener = watch.listener](Context& context) {
    listener(readEvent(context.input()));
    return Result();
  });
}

}  // namespace

std::optional<Report> Event::report() const {
  if (kind != "report") return std::nullopt;
  return readReport(body);
}

std::optional<Pending> Event::pending() const {
  if (kind != "pending") return std::nullopt;
  return readPending(run, field(body, "pending"));
}

Agent::Agent(mortise_host host, const Json& loaded)
    : host_(host), handle_(textField(loaded, "agent")), tools_(textsField(loaded, "tools")) {}

Report Agent::run(std::string_view input, const RunOptions& options) const {
  return readReport(begin({{"input", input}}, options));
}

std::string Agent::start(std::string_view input, const RunOptions& options) const {
  return copyText(begin({{"input", input}, {"wait", false}}, options), "run");
}

Report Agent::call(std::string_view tool, JsonObject arguments, const RunOptions& options) const {
  return readReport(begin({{"tool", tool}, {"arguments", std::move(arguments)}}, options));
}

void Agent::unload() const {
  ask(host_, "unload", {{"agent", handle_}});
}

Json Agent::begin(JsonObject input, const RunOptions& options) const {
  input["agent"] = handle_;
  if (!options.id.empty()) input["run"] = options.id;
  if (!options.scope.empty()) input["scope"] = options.scope;
  if (!options.user.empty()) input["user"] = options.user;
  if (!options.conversation.empty()) input["conversation"] = options.conversation;
  if (!options.context.empty()) input["context"] = toJson(options.context);
  JsonArray attachments;
  for (const auto& [name, bytes, media_type] : options.attachments) {
    attachments.push_back(
        JsonObject{{"name", name}, {"media_type", media_type}, {"data", encodeBase64(bytes)}});
  }
  if (!attachments.empty()) input["attachments"] = std::move(attachments);
  return askWatched(host_, "run", std::move(input), options.watch);
}

Host::Host(std::string_view store) {
  detail::PartSink sink;
  const std::string options = writeJson(JsonObject{{"store", store}});
  resultIn(mortise_open(borrow(options), &sink, &host_), sink);
}

Host& Host::operator=(Host other) noexcept {
  std::swap(host_, other.host_);
  return *this;
}

void Host::declareTool(const Json& signature, const ToolOptions& options, Handler function) const {
  JsonObject input{{"signature", signature},           {"effect", options.effect},
                   {"idempotent", options.idempotent}, {"concurrent", options.concurrent},
                   {"external", function == nullptr},  {"timeout_ms", options.timeout.count()},
                   {"trusted", options.trusted}};
  ask(host_, "tool", std::move(input), std::move(function));
}

void Host::addExternalTool(const Json& signature, const ToolOptions& options) const {
  declareTool(signature, options, nullptr);
}

void Host::addModel(std::string_view name, Model model, const ModelOptions& options) const {
  ask(host_, "model", {{"name", name}, {"concurrent", options.concurrent}},
      [model = std::move(model)](Context& context) {
        return Result().json(model(context.input(), context));
      });
}

void Host::addPolicy(std::string_view name, Policy policy, const PolicyOptions& options) const {
  JsonObject input{{"name", name},
                   {"sees", toJsonArray(options.sees)},
                   {"concurrent", options.concurrent},
                   {"timeout_ms", options.timeout.count()}};
  ask(host_, "policy", std::move(input), [policy = std::move(policy)](Context& context) {
    return Result().json(policy(detail::readSubject(context.input()), context).json());
  });
}

Agent Host::load(const std::filesystem::path& path,
                 const std::vector<std::string>& overrides) const {
  return {host_, ask(host_, "load", {{"path", path.string()}, {"set", toJsonArray(overrides)}})};
}

Agent Host::loadText(std::string_view toml, const std::filesystem::path& folder,
                     const std::vector<std::string>& overrides) const {
  JsonObject input{{"text", toml}, {"folder", folder.string()}, {"set", toJsonArray(overrides)}};
  return {host_, ask(host_, "load", std::move(input))};
}

Report Host::resume(const Pending& pending, const Decision& decision, const Watch& watch) const {
  return readReport(decide(pending, decision, watch, true));
}

Report Host::resume(std::string_view run, const Watch& watch) const {
  return readReport(askWatched(host_, "resume", {{"run", run}}, watch));
}

void Host::submit(const Pending& pending, const Decision& decision, const Watch& watch) const {
  decide(pending, decision, watch, false);
}

Json Host::decide(const Pending& pending, const Decision& decision, const Watch& watch,
                  bool wait) const {
  JsonObject input{{"run", pending.run}, {"id", pending.id}, {"wait", wait}};
  input[decision.verdict_] = decision.value_;
  return askWatched(host_, "resume", std::move(input), watch);
}

std::vector<Event> Host::poll(std::chrono::milliseconds timeout) const {
  const Json taken = ask(host_, "poll", {{"timeout_ms", timeout.count()}});
  std::vector<Event> events;
  for (const Json& event : arrayField(taken, "events")) events.push_back(readEvent(event));
  return events;
}

bool Host::send(std::string_view run, std::string_view text) const {
  return field(ask(host_, "message", {{"run", run}, {"text", text}}), "status") == "running";
}

std::string Host::read(const RunFile& file) const {
  return decodeBase64(textField(ask(host_, "file", {{"run", file.run}, {"id", file.id}}), "data"))
      .value();
}

void Host::cancel(std::string_view run) const {
  ask(host_, "cancel", {{"run", run}});
}

Report Host::report(std::string_view run) const {
  return readReport(ask(host_, "report", {{"run", run}}));
}

void Host::forget(std::string_view run) const {
  ask(host_, "forget", {{"run", run}});
}

Json Host::request(std::string_view operation, const JsonObject& input) const {
  return ask(host_, operation, input);
}

bool Host::close(std::chrono::milliseconds timeout) const {
  const auto longest = std::numeric_limits<std::uint32_t>::max();
  const auto count = std::clamp<std::int64_t>(timeout.count(), 0, longest);
  return mortise_close(host_, static_cast<std::uint32_t>(count)) == MORTISE_OK;
}

void setHostLog(std::function<void(Severity, std::string_view)> receiver, Severity least) {
  Handler handler;
  if (receiver) {
    handler = [receiver = std::move(receiver)](Context& context) {
      const auto level = std::ranges::find(severity_names, textField(context.input(), "level")) -
                         severity_names.begin();
      receiver(static_cast<Severity>(level), textField(context.input(), "message"));
      return Result();
    };
  }
  ask(0, "log", {{"level", severity_names.at(static_cast<std::size_t>(least))}},
      std::move(handler));
}

}  // namespace mortise
