#include "serve/telemetry/run_trace.hpp"

#include <mortise/text.hpp>

#include "run/entry_kinds.hpp"

namespace mortise::serve {
namespace {

constexpr std::size_t max_content_bytes = 64 * kibibyte;

const agent::Agent* agentAt(std::string_view route, const agent::Agent& agent) {
  if (agent.route() == route) return &agent;
  for (const agent::Tool* tool : agent.allTools().tools()) {
    if (const agent::Agent* found = tool->agent ? agentAt(route, *tool->agent) : nullptr) {
      return found;
    }
  }
  return nullptr;
}

std::string_view providerOf(const manifest::ModelSettings& model) {
  if (model.api == manifest::Api::scripted) return "scripted";
  return model.api == manifest::Api::anthropic ? "anthropic" : "openai";
}

void addUsage(const run::Usage& usage, JsonObject& attributes) {
  attributes["gen_ai.usage.input_tokens"] = usage.input_tokens;
  attributes["gen_ai.usage.cache_read.input_tokens"] = usage.cached_tokens;
  attributes["gen_ai.usage.output_tokens"] = usage.output_tokens;
}

std::string oneMessage(std::string_view role, std::string_view text, const JsonArray& calls = {}) {
  JsonArray parts;
  if (!text.empty()) {
    parts.push_back(JsonObject{{"type", "text"}, {"content", shorten(text, max_content_bytes)}});
  }
  for (const Json& call : calls) {
    parts.push_back(
        JsonObject{{"type", "tool_call"},
                   {"id", textField(call, "id")},
                   {"name", textField(call, "name")},
                   {"arguments", shorten(textField(call, "arguments"), max_content_bytes)}});
  }
  JsonObject message{{"role", role}, {"parts", std::move(parts)}};
  if (role == "assistant") message["finish_reason"] = calls.empty() ? "stop" : "tool_call";
  return '[' + writeJson(message) + ']';
}

}  // namespace

const manifest::ModelSettings& modelBehind(const Json& reply, const agent::Agent& agent) {
  const agent::Agent* speaker = agentAt(textField(reply, "agent"), agent);
  const model::Model* model = speaker ? speaker->findModel(textField(reply, "model")) : nullptr;
  return model ? model->settings() : agent.manifest().model;
}

std::string_view toolBehind(const Json& result) {
  return textField(result, "reason") == "unknown_tool" ? "(unknown)" : textField(result, "tool");
}

RunTrace::RunTrace(Tracer& tracer, SpanParent parent, const agent::Agent& agent,
                   const run::Request& request, const std::vector<run::Record>& journal)
    : tracer_(tracer),
      agent_(agent),
      whole_{.parent = std::move(parent),
             .id = newSpanId(),
             .name = "invoke_agent " + agent.manifest().name,
             .start = store::now(),
             .attributes = {{"gen_ai.operation.name", "invoke_agent"},
                            {"gen_ai.provider.name", providerOf(agent.manifest().model)},
                            {"gen_ai.agent.name", agent.manifest().name},
                            {"mortise.run.id", request.id}}},
      latest_entry_(whole_.start) {
  if (!request.conversation.empty()) {
    whole_.attributes["gen_ai.conversation.id"] = request.conversation;
  }
  if (!tracer_.takesContent()) return;
  whole_.attributes["gen_ai.input.messages"] = oneMessage("user", request.input);
  for (auto& [key, state] : run::callsIn(journal)) calls_.emplace(key, std::move(state));
}

void RunTrace::observe(const run::Event& event) {
  usage_.count(event.kind, event.body);
  const std::string_view effect = run::entry::effectOf(event.kind);
  if (effect == "call" && tracer_.takesContent()) {
    calls_[std::string(event.key)].apply(event.kind, event.body);
  }
  if (effect == "complete") tracer_.send(chatSpan(event));
  if (event.kind == run::entry::result) tracer_.send(toolSpan(event));
  if (event.kind == run::entry::retrieve) tracer_.send(retrievalSpan(event));
  latest_entry_ = store::now();
}

void RunTrace::finish(const run::Report& report) {
  whole_.end = store::now();
  whole_.attributes["mortise.run.status"] = store::nameOf(report.status);
  addUsage(usage_, whole_.attributes);
  if (report.error) whole_.error_type = nameOf(report.error->kind);
  if (report.answer && tracer_.takesContent()) {
    whole_.attributes["gen_ai.output.messages"] = oneMessage("assistant", *report.answer);
  }
  tracer_.send(whole_);
}

/// It ends now. An entry that does not say how long it took is counted from the one before.
Span RunTrace::child(std::string_view operation, std::string_view subject,
                     const run::Event& event) const {
  const store::Time end = store::now();
  const auto took = integerField(event.body, "ms");
  return {.parent = {whole_.parent.trace, whole_.id},
          .name = std::string(trim(fmt::format("{} {}", operation, subject))),
          .start = took ? std::max(end - Duration(*took), whole_.start) : latest_entry_,
          .end = end,
          .attributes = {{"gen_ai.operation.name", operation}, {"mortise.entry.key", event.key}}};
}

Span RunTrace::chatSpan(const run::Event& event) const {
  const manifest::ModelSettings& model = modelBehind(event.body, agent_);
  Span span = child("chat", model.name, event);
  span.kind = Span::Kind::client;
  span.attributes["gen_ai.provider.name"] = providerOf(model);
  span.attributes["gen_ai.request.model"] = model.name;
  span.attributes["gen_ai.request.stream"] = model.stream;
  if (model.max_tokens) span.attributes["gen_ai.request.max_tokens"] = *model.max_tokens;
  if (event.kind == run::entry::failure) {
    span.error_type = nameOf(ErrorKind::model);
    return span;
  }
  run::Usage usage;
  usage.count(event.kind, event.body);
  addUsage(usage, span.attributes);
  if (tracer_.takesContent()) {
    span.attributes["gen_ai.output.messages"] =
        oneMessage("assistant", textField(event.body, "text"), arrayField(event.body, "calls"));
  }
  return span;
}

Span RunTrace::toolSpan(const run::Event& event) const {
  Span span = child("execute_tool", toolBehind(event.body), event);
  span.attributes["gen_ai.tool.name"] = toolBehind(event.body);
  span.attributes["gen_ai.tool.call.id"] = event.key;
  span.attributes["gen_ai.tool.type"] = "function";
  if (flagField(event.body, "failed")) {
    span.error_type = flagField(event.body, "ran") ? "tool_error" : textField(event.body, "reason");
  }
  if (!tracer_.takesContent()) return span;
  const run::CallState& call = calls_.at(std::string(event.key));
  const std::string arguments =
      call.admitted ? writeJson(call.arguments) : std::string(textField(event.body, "asked"));
  span.attributes["gen_ai.tool.call.arguments"] = shorten(arguments, max_content_bytes);
  span.attributes["gen_ai.tool.call.result"] = shorten(call.result.text, max_content_bytes);
  return span;
}

Span RunTrace::retrievalSpan(const run::Event& event) const {
  const std::string source = agent_.sources().size() == 1 ? agent_.sources().front().name : "";
  Span span = child("retrieval", source, event);
  span.kind = Span::Kind::client;
  if (!source.empty()) span.attributes["gen_ai.data_source.id"] = source;
  if (!arrayField(event.body, "failures").empty()) span.error_type = "retriever_error";
  if (tracer_.takesContent()) {
    span.attributes["gen_ai.retrieval.query.text"] =
        shorten(textField(event.body, "query"), max_content_bytes);
  }
  return span;
}

}  // namespace mortise::serve
