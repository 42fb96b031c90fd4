// Both sides against the protocol's own programs, which scripts/test installs.
#include <mortise/text.hpp>

#include "support/agent_fixture.hpp"

namespace mortise::test {
namespace {

using testing::ElementsAre;
using testing::Not;

std::string installed(std::string_view name) {
  const auto path = sourceDir() / "tests/node_modules/.bin" / name;
  if (!exists(path)) throw std::runtime_error(path.string() + " is missing; run scripts/test");
  return path;
}

std::string script(std::string_view name) {
  return sourceDir() / "tests/host/mcp" / name;
}

class Official : public AgentFixture {
 protected:
  void useServer(std::string_view name, std::string_view argument) {
    configure(fmt::format("[plugins.peer]\ncommand = ['{}', '{}', '{}']", installed("node"),
                          installed(name), argument));
  }

  void expectEverythingToWork() {
    EXPECT_EQ(resultOf("get-sum", R"({"a": 2, "b": 3})"), "The sum of 2 and 3 is 5.");
    EXPECT_THAT(errorOf("get-sum", R"({"a": 2})"), says("was not run", "b: "));
    EXPECT_THAT(resultOf("get-tiny-image"), says("[image/png, "));
    EXPECT_THAT(resultOf("get-resource-links"), says("demo://"));
    const run::Report weather = callTool("get-structured-content", R"({"location": "Chicago"})");
    EXPECT_TRUE(numberField(weather.output.value_or(nullptr), "temperature"));

    std::vector<double> steps;
    controls.observer = [&](const run::Event& event) {
      if (const auto* progress = event.as<run::Progress>()) steps.push_back(progress->done);
    };
    resultOf("trigger-long-running-operation", R"({"duration": 0.03, "steps": 3})");
    controls.observer = nullptr;
    EXPECT_THAT(steps, ElementsAre(1, 2, 3));
  }
};

TEST_F(Official, EverythingOnStdio) {
  ::setenv("HOSTS_OWN_KEY", "private", 1);
  useServer("mcp-server-everything", "stdio");
  configure("env = { GRANTED = 'yes' }");
  expectEverythingToWork();
  EXPECT_THAT(resultOf("get-env"), testing::AllOf(says("GRANTED"), Not(says("HOSTS_OWN_KEY"))));
}

TEST_F(Official, EverythingOverHttp) {
  Program peer({installed("node"), "--import", script("loopback.mjs"),
                installed("mcp-server-everything"), "streamableHttp"},
               {.environment = {{"PORT", "0"}}});
  ASSERT_TRUE(peer.awaitOutput("port=") && peer.awaitOutput(";")) << peer.printed().err;
  const std::string& printed = peer.printed().out;
  const int port = std::stoi(printed.substr(printed.find("port=") + 5));
  configure(fmt::format("[plugins.peer]\nurl = 'http://127.0.0.1:{}/mcp'", port));
  expectEverythingToWork();
  restart();
  EXPECT_TRUE(peer.awaitOutput("session termination"));
}

TEST_F(Official, TheFilesystemIsReadFreelyAndWrittenOnlyWithApproval) {
  const auto note = folder.write("files/note.txt", "Buy \"milk\".\nAnd tea.");
  useServer("mcp-server-filesystem", "files");
  server.script(
      {call("read_text_file", writeJson(JsonObject{{"path", note.string()}})),
       call("write_file", writeJson(JsonObject{{"path", note.string()}, {"content", "Done."}})),
       say("ok")});
  const run::Report paused = run();
  EXPECT_THAT(server.last().results(), ElementsAre("Buy \"milk\".\nAnd tea."));
  ASSERT_THAT(paused, hasStatus(store::Status::paused));
  EXPECT_NE(readFile(note), "Done.");
  EXPECT_THAT(decide(paused, run::Verdict::approve), hasStatus(store::Status::done));
  EXPECT_EQ(readFile(note), "Done.");
}

class SdkClient : public AgentFixture, public testing::WithParamInterface<const char*> {};

TEST_P(SdkClient, ListsCallsAndApproves) {
  useProbe();
  configure("[strategy]\nask_user = true");
  server.script({call("askUser", R"({"question": "Which?"})"), call("wipe", R"({"target": "c"})"),
                 say("Wiped.")});
  const std::string calls = R"([
    {"name": "order", "arguments": {"items": [{"sku": "AB-123", "quantity": 1}],
                                    "delivery": {"kind": "pickup", "store": 1}}},
    {"name": "setTemp", "arguments": {"temp": 120}},
    {"name": "wipe", "arguments": {"target": "a"}, "reply": {"action": "decline"}},
    {"name": "wipe", "arguments": {"target": "b"}, "reply": {"action": "accept", "content": {}}},
    {"name": "test", "arguments": {"task": "Go."},
     "reply": {"action": "accept", "content": {"answer": "The third."}}},
    {"name": "nothing"}])";
  const Finished client = runProgram(
      {installed("node"), script("sdk_client.mjs"), GetParam(), calls, buildDir() / "bin/mortise",
       "mcp", "agent.toml", "--store=store.db", "--set=plugins.probe.config.log=probe.log"},
      program);
  ASSERT_EQ(client.status, 0) << client.err;

  const Json seen = client.json();
  const JsonArray& results = arrayField(seen, "results");
  EXPECT_EQ(arrayField(seen, "tools").size(), agent()->allTools().tools().size() + 1);
  EXPECT_THAT(field(results.at(0), "structuredContent"),
              isJson(R"({"accepted": true, "total": 76.5})"));
  EXPECT_THAT(writeJson(results.at(1)), says("at most 90", R"("isError":true)"));
  EXPECT_THAT(writeJson(results.at(2)), says("denied", R"("isError":true)"));
  EXPECT_THAT(writeJson(results.at(3)), says("wiped"));
  EXPECT_THAT(writeJson(results.at(4)), says("Wiped."));
  EXPECT_THAT(results.at(5), isJson(R"({"code": -32602})"));
  EXPECT_THAT(textsField(seen, "forms"), ElementsAre(says("wipe", "\"a\""), says("\"b\""),
                                                     says("test asks: Which?"), says("\"c\"")));
  EXPECT_THAT(server.last().results(), ElementsAre("The third.", "wiped"));
  EXPECT_THAT(ran(), ElementsAre(says("order"), says("\"b\""), says("\"c\"")));
}

INSTANTIATE_TEST_SUITE_P(Eras, SdkClient, testing::Values("legacy", "2026-07-28"));

using Scenario = std::pair<std::string, std::string>;
class Conformance : public AgentFixture, public testing::WithParamInterface<Scenario> {};

TEST_P(Conformance, TheClientPasses) {
  configure("[plugins.peer]\napproval = 'allow'");
  const auto [scenario, version] = GetParam();
  const std::string client = fmt::format(
      "{} {} {} agent.toml", installed("node"),
      script(scenario.starts_with("auth/") ? "login_client.mjs" : "conformance_client.mjs"),
      (buildDir() / "bin/mortise").string());
  std::vector<std::string> command{installed("node"),
                                   "--import",
                                   script("loopback.mjs"),
                                   installed("conformance"),
                                   "client",
                                   "--command",
                                   client,
                                   "--scenario",
                                   scenario};
  if (!version.empty()) command.insert(command.end(), {"--spec-version", version});
  const Finished suite = runProgram(command, program);
  EXPECT_EQ(suite.status, 0) << suite.out << suite.err;
  EXPECT_THAT(suite.out + suite.err, says("0 failed, 0 warnings"));
}

INSTANTIATE_TEST_SUITE_P(Scenarios, Conformance,
                         testing::Values(Scenario{"initialize", "2025-11-25"},
                                         Scenario{"tools_call", "2025-11-25"},
                                         Scenario{"sse-retry", "2025-11-25"},
                                         Scenario{"tools_call", "2026-07-28"},
                                         Scenario{"request-metadata", "2026-07-28"},
                                         Scenario{"sep-2322-client-request-state", "2026-07-28"},
                                         Scenario{"http-standard-headers", "2026-07-28"},
                                         Scenario{"http-custom-headers", "2026-07-28"},
                                         Scenario{"http-invalid-tool-headers", "2026-07-28"},
                                         Scenario{"json-schema-ref-no-deref", "2026-07-28"}));

std::vector<Scenario> loginScenarios() {
  std::vector<Scenario> scenarios{{"auth/2025-03-26-oauth-metadata-backcompat", "2025-03-26"},
                                  {"auth/2025-03-26-oauth-endpoint-fallback", "2025-03-26"},
                                  {"auth/metadata-default", "2025-11-25"},
                                  {"auth/scope-step-up", "2025-11-25"},
                                  {"auth/client-credentials-jwt", ""},
                                  {"auth/client-credentials-basic", ""}};
  for (const char* name : {"metadata-default",
                           "metadata-var1",
                           "metadata-var2",
                           "metadata-var3",
                           "basic-cimd",
                           "scope-from-www-authenticate",
                           "scope-from-scopes-supported",
                           "scope-omitted-when-undefined",
                           "scope-step-up",
                           "scope-retry-limit",
                           "token-endpoint-auth-basic",
                           "token-endpoint-auth-post",
                           "token-endpoint-auth-none",
                           "pre-registration",
                           "resource-mismatch",
                           "offline-access-scope",
                           "offline-access-not-supported",
                           "authorization-server-migration",
                           "iss-supported",
                           "iss-not-advertised",
                           "iss-supported-missing",
                           "iss-wrong-issuer",
                           "iss-unexpected",
                           "iss-normalized",
                           "metadata-issuer-mismatch"}) {
    scenarios.emplace_back(fmt::format("auth/{}", name), "2026-07-28");
  }
  return scenarios;
}

INSTANTIATE_TEST_SUITE_P(Logins, Conformance, testing::ValuesIn(loginScenarios()));

}  // namespace
}  // namespace mortise::test
