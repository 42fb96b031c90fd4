#include "serve/telemetry/run_trace.hpp"

#include <mortise/text.hpp>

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

void addUsage(const auto& usage, JsonObject& attributes) {
  attributes["gen_ai.usage.input_tokens"] = usage.input_tokens;
  attributes["gen_ai.usage.cache_read.input_tokens"] = usage.cached_tokens;
  attributes["gen_ai.usage.output_tokens"] = usage.output_tokens;
}

std::string oneMessage(std::string_view role, std::string_view text,
                       std::span<const model::ToolCall> calls = {}) {
  JsonArray parts;
  if (!text.empty()) {
    parts.push_back(JsonObject{{"type", "text"}, {"content", shorten(text, max_content_bytes)}});
  }
  for (const model::ToolCall& call : calls) {
    parts.push_back(JsonObject{{"type", "tool_call"},
                               {"id", call.id},
                               {"name", call.name},
                               {"arguments", shorten(call.arguments, max_content_bytes)}});
  }
  JsonObject message{{"role", role}, {"parts", std::move(parts)}};
  if (role == "assistant") message["finish_reason"] = calls.empty() ? "stop" : "tool_call";
  return '[' + writeJson(message) + ']';
}

}  // namespace

const manifest::ModelSettings& modelAt(std::string_view route, std::string_view role,
                                       const agent::Agent& top) {
  const agent::Agent* speaker = agentAt(route, top);
  const model::Model* model = speaker ? speaker->findModel(role) : nullptr;
  return model ? model->settings() : top.manifest().model;
}

std::string_view toolBehind(const journal::Result& result) {
  if (result.reason == journal::Refusal::unknown_tool) return "(unknown)";
  return result.tool;
}

RunTrace::RunTrace(Tracer& tracer, SpanParent parent, const agent::Agent& agent,
                   const run::Request& request, const std::vector<run::Record>& journal)
    : tracer_(tracer),
      agent_(agent),
      root_{.parent = std::move(parent),
            .id = newSpanId(),
            .name = "invoke_agent " + agent.manifest().name,
            .start = store::now(),
            .attributes = {{"gen_ai.operation.name", "invoke_agent"},
                           {"gen_ai.provider.name", providerOf(agent.manifest().model)},
                           {"gen_ai.agent.name", agent.manifest().name},
                           {"mortise.run.id", request.id}}},
      latest_entry_(root_.start) {
  if (!request.conversation.empty()) {
    root_.attributes["gen_ai.conversation.id"] = request.conversation;
  }
  if (!tracer_.takesContent()) return;
  root_.attributes["gen_ai.input.messages"] = oneMessage("user", request.input);
  for (auto& [key, state] : journal::callsIn(journal)) calls_.emplace(key, std::move(state));
}

void RunTrace::observe(const run::Event& event) {
  if (const auto* outage = event.as<run::Outage>()) {
    tracer_.send(failedSpan(event.key, modelAt(outage->agent, outage->model, agent_),
                            ErrorKind::outage, outage->ms));
  }
  if (!event.entry) return;

  const journal::Entry& entry = *event.entry;
  usage_.count(entry);
  if (journal::callHeaderOf(entry) && tracer_.takesContent()) {
    calls_[std::string(event.key)].apply(entry);
  }
  if (const auto* reply = event.as<journal::Reply>()) {
    tracer_.send(replySpan(event.key, *reply));
  } else if (const auto* summary = event.as<journal::Summary>()) {
    Span span = chatSpan(event.key, modelAt(summary->agent, summary->model, agent_), summary->ms);
    addUsage(summary->usage, span.attributes);
    if (!summary->error.empty()) span.error_type = nameOf(ErrorKind::model);
    tracer_.send(std::move(span));
  } else if (const auto* failure = event.as<journal::ModelFailure>()) {
    tracer_.send(failedSpan(event.key, modelAt(failure->agent, failure->model, agent_),
                            ErrorKind::model, {}));
  } else if (const auto* result = event.as<journal::Result>()) {
    tracer_.send(toolSpan(event.key, *result));
  } else if (const auto* retrieval = event.as<journal::Retrieval>()) {
    tracer_.send(retrievalSpan(event.key, *retrieval));
  }
  latest_entry_ = store::now();
}

void RunTrace::finish(const run::Report& report) {
  root_.end = store::now();
  root_.attributes["mortise.run.status"] = nameOf(report.status);
  addUsage(usage_, root_.attributes);
  if (report.error) root_.error_type = nameOf(report.error->kind);
  if (report.answer && tracer_.takesContent()) {
    root_.attributes["gen_ai.output.messages"] = oneMessage("assistant", *report.answer);
  }
  tracer_.send(root_);
}

/// A child span that ends now. An entry that does not say how long it took is counted from the one
/// before.
Span RunTrace::child(std::string_view operation, std::string_view subject, std::string_view key,
                     Duration took) const {
  const store::Time end = store::now();
  return {.parent = {root_.parent.trace, root_.id},
          .name = std::string(trim(fmt::format("{} {}", operation, subject))),
          .start = took > Duration::zero() ? std::max(end - took, root_.start) : latest_entry_,
          .end = end,
          .attributes = {{"gen_ai.operation.name", operation}, {"mortise.entry.key", key}}};
}

Span RunTrace::chatSpan(std::string_view key, const manifest::ModelSettings& model,
                        Duration took) const {
  Span span = child("chat", model.name, key, took);
  span.kind = Span::Kind::client;
  span.attributes["gen_ai.provider.name"] = providerOf(model);
  span.attributes["gen_ai.request.model"] = model.name;
  span.attributes["gen_ai.request.stream"] = model.stream;
  if (model.max_tokens) span.attributes["gen_ai.request.max_tokens"] = *model.max_tokens;
  return span;
}

Span RunTrace::replySpan(std::string_view key, const journal::Reply& reply) const {
  Span span = chatSpan(key, modelAt(reply.agent, reply.model, agent_), reply.ms);
  addUsage(reply.usage, span.attributes);
  if (reply.blocked) span.error_type = nameOf(run::FinishReason::content_filter);
  if (tracer_.takesContent()) {
    span.attributes["gen_ai.output.messages"] = oneMessage("assistant", reply.text, reply.calls);
  }
  return span;
}

Span RunTrace::failedSpan(std::string_view key, const manifest::ModelSettings& model,
                          ErrorKind kind, Duration took) const {
  Span span = chatSpan(key, model, took);
  span.error_type = nameOf(kind);
  return span;
}

Span RunTrace::toolSpan(std::string_view key, const journal::Result& result) const {
  Span span = child("execute_tool", toolBehind(result), key, result.ms);
  span.attributes["gen_ai.tool.name"] = toolBehind(result);
  span.attributes["gen_ai.tool.call.id"] = key;
  span.attributes["gen_ai.tool.type"] = "function";
  if (result.failed) span.error_type = result.reason ? nameOf(*result.reason) : "tool_error";
  if (!tracer_.takesContent()) return span;
  const run::CallState& call = calls_.at(std::string(key));
  const std::string arguments =
      call.admitted ? writeJson(call.arguments) : result.asked.value_or("");
  span.attributes["gen_ai.tool.call.arguments"] = shorten(arguments, max_content_bytes);
  span.attributes["gen_ai.tool.call.result"] = shorten(call.result.text, max_content_bytes);
  return span;
}

Span RunTrace::retrievalSpan(std::string_view key, const journal::Retrieval& retrieval) const {
  const std::string source = agent_.sources().size() == 1 ? agent_.sources().front().name : "";
  Span span = child("retrieval", source, key);
  span.kind = Span::Kind::client;
  if (!source.empty()) span.attributes["gen_ai.data_source.id"] = source;
  if (!retrieval.failures.empty()) span.error_type = "retriever_error";
  if (tracer_.takesContent()) {
    span.attributes["gen_ai.retrieval.query.text"] =
        shorten(retrieval.query.value_or(""), max_content_bytes);
  }
  return span;
}

}  // namespace mortise::serve
