#include <csignal>

#include <protozero/pbf_reader.hpp>

#include "served.hpp"

namespace mortise::test {
namespace {

using testing::ElementsAre;
using testing::Not;

class Telemetry : public Served {
 protected:
  /// Serves one run, which is refused twice and approved once, and gives the log.
  std::string serveOneRun(const net::Headers& headers = {}) {
    server.script({calls({{"made_up"}, {"add", R"({"a": "private"})"}}),
                   call("wipe", R"({"target": "private"})"), say("It is private.")});
    program.environment["OTEL_EXPORTER_OTLP_ENDPOINT"] = collector.url();
    spawn();
    const std::string path = begin(R"({"agent": "test", "input": "A private matter."})", headers);
    while_paused = get("/metrics").text;
    post(path + "/resume", R"({"approve": true})", headers);
    at_end = get("/metrics").text;
    process->signal(SIGTERM);
    return process->finish().err;
  }

  JsonArray spans() const {
    JsonArray all;
    for (const HttpRequest& sent : collector.requests()) {
      const Json body = parseJson(sent.body);
      const Json& scope = arrayField(arrayField(body, "resourceSpans").at(0), "scopeSpans").at(0);
      for (const Json& span : arrayField(scope, "spans")) all.push_back(span);
    }
    return all;
  }

  HttpServer collector{
      [](const HttpRequest& /*sent*/, HttpResponder& out) { out.answerJson("{}"); }};
  std::string while_paused;
  std::string at_end;
};

TEST_F(Telemetry, MetricsCountWhatHappenedUnderNamesThatTheModelCannotChoose) {
  serveOneRun();
  EXPECT_THAT(while_paused, says(R"(mortise_waiting_calls{agent="test",kind="approval"} 1)"));
  EXPECT_THAT(
      at_end,
      says(R"(mortise_waiting_calls{agent="test",kind="approval"} 0)",
           R"(mortise_runs_total{agent="test",status="done"} 1)",
           R"x(mortise_refusals_total{agent="test",tool="(unknown)",kind="unknown_tool"} 1)x",
           R"(mortise_refusals_total{agent="test",tool="add",kind="invalid_arguments"} 1)",
           R"(mortise_tool_calls_total{agent="test",tool="wipe",outcome="ok"} 1)",
           R"(mortise_decisions_total{agent="test",tool="wipe",verdict="approve"} 1)",
           R"(mortise_tokens_total{agent="test",model="main",kind="output"} 30)",
           R"(mortise_run_duration_seconds_bucket{agent="test",le="+Inf"} 2)"));
}

TEST_F(Telemetry, TheLogIsJsonWithTheRunsIdAndNothingThatWasSaid) {
  const std::string log = serveOneRun();
  std::vector<std::string> messages;
  for (const Json& line : Finished{.out = log}.jsonLines()) {
    if (textField(line, "run") != supervisor.store().list({}, 1).at(0).id) continue;
    if (textField(line, "message") != "request") messages.emplace_back(textField(line, "message"));
  }
  EXPECT_THAT(messages, ElementsAre("run started", "call refused", "call refused", "run stopped",
                                    "call decided", "call ran", "run stopped"));
  EXPECT_THAT(log, Not(says("private")));
}

TEST_F(Telemetry, ALogThatNobodyReadsHoldsNothingUp) {
  spawn();
  for (int count = 0; count < 1000; ++count) ASSERT_EQ(get("/nowhere").status, 404);
}

TEST_F(Telemetry, ARunIsOneTraceAcrossItsPausesAndHasNoContent) {
  program.environment["OTEL_EXPORTER_OTLP_HEADERS"] = "x-key=a%20b";
  program.environment["OTEL_SERVICE_NAME"] = "desk";
  serveOneRun();
  const JsonArray all = spans();
  std::vector<std::string_view> names;
  for (const Json& span : all) {
    names.push_back(textField(span, "name"));
    EXPECT_EQ(field(span, "traceId"), field(all.front(), "traceId"));
  }
  ASSERT_THAT(names, ElementsAre("chat main", "execute_tool (unknown)", "execute_tool add",
                                 "chat main", "invoke_agent test", "execute_tool wipe", "chat main",
                                 "invoke_agent test"));
  EXPECT_EQ(field(all[5], "parentSpanId"), field(all[7], "spanId"));
  EXPECT_THAT(writeJson(all[2]), says("invalid_arguments", R"("status":{"code":2})"));
  EXPECT_THAT(writeJson(all), Not(says("private")));
  const HttpRequest sent = collector.requests().at(0);
  EXPECT_EQ(sent.target, "/v1/traces");
  EXPECT_EQ(sent.header("x-key"), "a b");
  EXPECT_THAT(sent.body, says(R"({"key":"service.name","value":{"stringValue":"desk"}})"));
}

TEST_F(Telemetry, ATraceJoinsTheCallersAndHasContentIfAskedTo) {
  program.environment["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "true";
  const std::string trace(32, 'a');
  const std::string parent(16, 'b');
  serveOneRun({{"traceparent", fmt::format("00-{}-{}-01", trace, parent)}});
  const JsonArray all = spans();
  EXPECT_THAT(writeJson(all.at(7)), says(trace, parent, "A private matter.", "It is private."));
  EXPECT_THAT(writeJson(all.at(5)), says("gen_ai.tool.call.arguments", "private", "wiped"));
}

TEST_F(Telemetry, ARunThatIsNotSampledSendsNothing) {
  program.environment["OTEL_TRACES_SAMPLER"] = "traceidratio";
  program.environment["OTEL_TRACES_SAMPLER_ARG"] = "0";
  serveOneRun();
  EXPECT_EQ(spans().size(), 0);
}

TEST_F(Telemetry, AnOutageIsCountedAndIsASpanThatFailed) {
  set("model.retries=0");
  server.script({refuse(503, "Busy.")});
  program.environment["OTEL_EXPORTER_OTLP_ENDPOINT"] = collector.url();
  spawn();
  begin();
  EXPECT_THAT(get("/metrics").text,
              says(R"(mortise_model_calls_total{agent="test",model="main",outcome="failed"} 1)"));
  process->signal(SIGTERM);
  process->finish();
  EXPECT_THAT(writeJson(spans().at(0)), says("chat main", R"("code":2)", "outage"));
}

TEST_F(Telemetry, SpansGoAsProtobufWhenThatIsAskedFor) {
  program.environment["OTEL_EXPORTER_OTLP_PROTOCOL"] = "http/protobuf";
  serveOneRun();

  std::vector<std::string> names;
  for (const HttpRequest& sent : collector.requests()) {
    EXPECT_EQ(sent.header("Content-Type"), "application/x-protobuf");
    protozero::pbf_reader message(sent.body);
    for (const int field : {1, 2}) {
      ASSERT_TRUE(message.next(field));
      message = message.get_message();
    }
    while (message.next(2)) {
      protozero::pbf_reader span = message.get_message();
      ASSERT_TRUE(span.next(1));
      EXPECT_EQ(span.get_bytes().size(), 16);
      ASSERT_TRUE(span.next(5));
      names.push_back(span.get_string());
    }
  }
  EXPECT_THAT(names,
              testing::IsSupersetOf({"invoke_agent test", "chat main", "execute_tool wipe"}));
}

}  // namespace
}  // namespace mortise::test
