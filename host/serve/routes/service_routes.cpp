// What the service says of itself, and the way in for MCP.
#include "base/version.hpp"
#include "loader/worker/worker.hpp"
#include "serve/routes/routes.hpp"
#include "types/print/print.hpp"
#include "types/schema/to_schema.hpp"

namespace mortise::serve {
namespace {

constexpr Metric build_info{"build_info", "Always 1."};
constexpr Metric runs_in_flight{"runs_in_flight", "Runs that this process is working on."};
constexpr Metric store_up{"store_up", "Whether the store can be read."};
constexpr Metric calls_waiting{"waiting_calls",
                               "Calls that wait for a person, in the whole store."};
constexpr Metric worker_crashes{"worker_crashes_total", "Workers that ended unasked."};
constexpr Metric longest_wait{"longest_wait_seconds", "How long the oldest pause has lasted."};

JsonObject describeTool(const agent::Tool& tool) {
  JsonArray bound;
  for (const auto& member : tool.bind) bound.emplace_back(member.key());
  JsonObject json{{"name", tool.name()},
                  {"description", tool.signature.description},
                  {"signature", types::printSignature(tool.signature)},
                  {"parameters", types::parametersSchema(tool.signature)},
                  {"plugin", tool.owner},
                  {"effect", nameOf(tool.effect)},
                  {"idempotent", tool.idempotent},
                  {"external", tool.kind == agent::ToolKind::external},
                  {"approval", nameOf(tool.approvalFor(nullptr))},  // which no `unless` fits
                  {"trusted", tool.isTrusted()},
                  {"bound", std::move(bound)},
                  {"timeout_ms", tool.timeout.count()}};
  if (tool.unless) json["unless"] = types::printType(*tool.unless, types::Style::compact);
  if (tool.grounded) json["grounded"] = toJsonArray(*tool.grounded);
  if (!tool.after.empty()) json["after"] = toJsonArray(tool.after);
  if (tool.quota) json["quota"] = tool.quota->describe();
  if (tool.max_calls) json["max_calls"] = *tool.max_calls;
  return json;
}

JsonObject describeLimits(const manifest::Limits& limits) {
  JsonObject json{{"tools_offered", limits.tools_offered},
                  {"tool_calls", limits.tool_calls},
                  {"tool_calls_per_step", limits.tool_calls_per_step},
                  {"steps", limits.steps},
                  {"corrections", limits.corrections},
                  {"repeats", limits.repeats},
                  {"tool_output_bytes", limits.tool_output}};
  if (limits.tokens) json["tokens"] = *limits.tokens;
  if (limits.cost) json["cost"] = *limits.cost;
  if (limits.time) json["time_ms"] = limits.time->count();
  return json;
}

JsonObject describeAgent(const agent::Agent& agent) {
  const manifest::AgentManifest& manifest = agent.manifest();
  JsonArray tools;
  for (const agent::Tool* tool : agent.allTools().tools()) tools.push_back(describeTool(*tool));
  JsonArray context;
  for (const std::string& name : neededContext(agent)) context.emplace_back(name);
  JsonObject json{{"name", manifest.name},
                  {"description", manifest.description},
                  {"model", manifest.model.name},
                  {"strategy", agent.strategy().name},
                  {"context", std::move(context)},
                  {"tools", std::move(tools)},
                  {"limits", describeLimits(manifest.limits)}};
  if (manifest.output) json["output"] = types::printType(*manifest.output);
  return json;
}

void listAgents(Call& call) {
  JsonArray agents;
  for (const agent::AgentPtr& agent : call.agents()) agents.push_back(describeAgent(*agent));
  call.exchange.answerJson(JsonObject{{"agents", std::move(agents)}});
}

void showCaller(Call& call) {
  JsonArray rights;
  for (const Right right : call.caller.can) rights.emplace_back(manifest::right_names.of(right));
  call.exchange.answerJson(JsonObject{{"name", call.caller.name},
                                      {"scope", call.caller.scope},
                                      {"can", std::move(rights)},
                                      {"context", call.caller.context},
                                      {"has_token", !call.config->tokens.empty()}});
}

void showHealth(Call& call) {
  call.backend.store().list({.id = "health"}, 1, store::Detail::none);
  std::size_t crashes = 0;
  for (const auto& [plugin, count] : loader::workerCrashes()) crashes += count;
  call.exchange.answerJson(
      JsonObject{{"status", "ok"}, {"version", version()}, {"worker_crashes", crashes}});
}

void measureWaits(const Call& call, Metrics& gauges) {
  using enum run::PendingKind;
  for (const auto& [name, agent] : call.config->agents) {
    store::Backlog backlog = call.backend.store().backlog(name);
    for (const run::PendingKind kind : {approval, question, external, unknown_outcome}) {
      gauges.set(calls_waiting, {{"agent", name}, {"kind", nameOf(kind)}},
                 static_cast<double>(backlog.calls[std::string(nameOf(kind))]));
    }
    const store::Time now = store::now();
    gauges.set(longest_wait, {{"agent", name}},
               std::chrono::duration<double>(now - backlog.oldest.value_or(now)).count());
  }
}

void showMetrics(Call& call) {
  if (!call.caller.hasEveryScope() || call.caller.agents) {
    throw HttpError(403, "forbidden", "metrics cover all scopes and agents, and so must the token");
  }
  Metrics gauges;
  gauges.set(build_info, {{"version", version()}}, 1);
  gauges.set(runs_in_flight, {}, static_cast<double>(call.backend.supervisor().active().count()));
  for (const auto& [plugin, count] : loader::workerCrashes()) {
    gauges.count(worker_crashes, {{"plugin", plugin}}, static_cast<double>(count));
  }
  try {
    measureWaits(call, gauges);
    gauges.set(store_up, {}, 1);
  } catch (const Error&) {
    gauges.set(store_up, {}, 0);
  }
  call.exchange.answer(200, "text/plain; version=0.0.4; charset=utf-8",
                       gauges.text() + call.backend.metrics().text());
}

void showApi(Call& call) {
  static const Json description = openApi();
  call.exchange.answerJson(description);
}

}  // namespace

std::vector<Route> serviceRoutes() {
  return {
      {"GET",
       "/v1/agents",
       listAgents,
       "listAgents",
       "List the agents, their tools and limits.",
       {},
       {.answer = "AgentList"}},
      {"GET",
       "/v1/me",
       showCaller,
       "showCaller",
       "Say what the caller's token may do.",
       {},
       {.answer = "Caller"}},
      {"POST",
       "/mcp",
       takeMcpMessage,
       "sendMcpMessage",
       "Take one message of the Model Context Protocol.",
       {.rights = {Right::run, Right::call}},
       {.other_answer = "text/event-stream", .headers = {"Mcp-Session-Id"}}},
      {"GET",
       "/healthz",
       showHealth,
       "checkHealth",
       "Check that the store can be reached.",
       {.open = true},
       {.answer = "Health"}},
      {"GET",
       "/metrics",
       showMetrics,
       "readMetrics",
       "For Prometheus, with a token of every scope.",
       {.rights = {Right::read}},
       {.other_answer = "text/plain"}},
      {"GET",
       "/openapi.json",
       showApi,
       "describeApi",
       "This description.",
       {.open = true},
       {.other_answer = "application/json"}},
  };
}

}  // namespace mortise::serve
