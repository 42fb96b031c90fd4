// Names all that version 1 gave a program in C++. It is compiled, and never run.
#include <mortise/host.hpp>
#include <mortise/testing.hpp>

using namespace mortise;
using namespace std::chrono_literals;

template <typename... Values>
void use(const Values&... /*values*/) {}

void hear(const Event& event) {
  use(event.run, event.kind, event.key, event.body);
  const Report report = *event.report();
  use(report.run, report.status, report.answer, report.output, report.unconfirmed);
  use(report.error, report.error_kind, report.pending, report.json);
  const Pending pending = *event.pending();
  use(pending.run, pending.id, pending.kind, pending.tool, pending.arguments);
  use(pending.question, pending.reason);
}

Agent load(const Host& host) {
  const ToolOptions options{
      .effect = "read", .idempotent = true, .concurrent = true, .timeout = 1s};
  host.addTool("signature", [](const Json& /*arguments*/) {}, options);
  host.addTool("signature", [](const Json& /*arguments*/) { return "text"; });
  host.addTool(JsonObject(), [](const Json& /*arguments*/, Context& /*context*/) { return 1; });
  host.addExternalTool("signature", options);
  const Host::Model model = [](const Json& request, Context& /*context*/) { return request; };
  host.addModel("name", model);
  host.addModel("name", model, ModelOptions{.concurrent = true});
  host.loadText("toml", ".", {"key=value"}).unload();
  return host.load("agent.toml", {"key=value"});
}

void embed() {
  setHostLog([](Severity /*severity*/, std::string_view /*text*/) {}, Severity::info);
  Host host;
  host = Host("runs.db");
  const Agent agent = load(host);
  const Watch watch{.listener = hear, .poll = true};
  const RunOptions options{
      .id = "id", .scope = "ann", .conversation = "talk", .context = {{"a", "b"}}, .watch = watch};
  const std::string run = agent.start("text", options);
  use(agent.tools(), agent.run("text", options), agent.call("tool", {{"a", 1}}, options));

  const Pending pending = host.report(run).pending.at(0);
  use(host.resume(pending, Decision::approve(), watch), host.resume(run, watch));
  host.submit(pending, Decision::deny("reason"), watch);
  use(Decision::edit({{"a", 1}}), Decision::answer("text"), Decision::result(1));
  use(host.poll(1s), host.descriptor(), host.request("runs", {{"limit", 1}}), &HostError::kind);
  host.cancel(run);
  host.forget(run);
  use(host.close(1s));
}

int test() {
  auto tools = PluginTest::ofTools("folder", "toml");
  auto strategy = PluginTest::ofStrategy("folder", "toml");
  Expectations expect;
  expect.answer(tools.call("tool", {{"a", 1}}, RunOptions()), "text");
  expect.answerHas(strategy.run("text", {callOf("tool", {{"a", 1}}), "text"}, {}), "text");
  expect.errorHas(tools.call("tool"), "text");
  use(tools.host(), strategy.requests());
  return expect.status();
}
