#include <future>

#include "served.hpp"

namespace mortise::test {
namespace {

class ServedMcp : public Served {
 protected:
  net::Headers shakeHands(net::Headers headers = {}) {
    const Answer answer = post("/mcp", R"({"jsonrpc": "2.0", "id": 0, "method": "initialize",
        "params": {"protocolVersion": "2025-11-25", "capabilities": {"elicitation": {}}}})",
                               headers);
    headers.emplace_back("Mcp-Session-Id",
                         net::findHeader(answer.headers, "Mcp-Session-Id").value());
    return headers;
  }

  Answer callOverMcp(const net::Headers& session, std::string_view tool,
                     std::string_view arguments) {
    return post("/mcp",
                fmt::format(R"({{"jsonrpc": "2.0", "id": 1, "method": "tools/call", )"
                            R"("params": {{"name": "{}", "arguments": {}}}}})",
                            tool, arguments),
                session);
  }
};

TEST_F(ServedMcp, ASessionGoesOnAtAnotherReplicaAndItsCallsAreCounted) {
  const net::Headers session = shakeHands();
  serve();
  EXPECT_THAT(callOverMcp(session, "add", R"({"a": 1, "b": 2})").text, says(R"("text":"3")"));
  EXPECT_THAT(get("/metrics").text, says(R"(tool="add",outcome="ok"} 1)"));
  EXPECT_THAT(get("/mcp", session), isError(405));
}

TEST_F(ServedMcp, ItsCallsCountAsRunsInFlightAndCanBeCancelled) {
  settings.max_runs = 1;
  const net::Headers session = shakeHands();
  auto slow = std::async([&] { return callOverMcp(session, "sleep", R"({"ms": 60000})"); });
  ASSERT_TRUE(eventually([&] { return !ran().empty(); }));
  EXPECT_THAT(post("/v1/runs", go), isError(429));
  EXPECT_THAT(callOverMcp(shakeHands(), "tick", "{}"), isError(429));
  const std::string_view cancel =
      R"({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}})";
  EXPECT_EQ(post("/mcp", cancel, session).status, 202);
  EXPECT_EQ(slow.get().text, "");
  EXPECT_EQ(supervisor.store().list({}, 1).at(0).status, store::Status::cancelled);
}

TEST_F(ServedMcp, TheTokenDecidesTheScopeAndWhoMayApprove) {
  setenv("ANN", "a-long-enough-key", 1);
  settings.tokens =
      folder.write("tokens.toml", "token = [{ key_env = 'ANN', scope = 'a', can = ['call'] }]");
  net::Headers session = shakeHands({{"Authorization", "Bearer a-long-enough-key"}});
  EXPECT_THAT(callOverMcp(session, "wipe", R"({"target": "disk"})").text, says("may not give"));
  EXPECT_EQ(ran().size(), 0);
  EXPECT_EQ(supervisor.store().list({}, 1).at(0).scope, "a");
  session.emplace_back("Origin", "https://shop.example");
  EXPECT_THAT(callOverMcp(session, "tick", "{}"), isError(403));
}

using ServerScenario = std::pair<const char*, const char*>;
class ServerConformance : public Served, public testing::WithParamInterface<ServerScenario> {};

TEST_P(ServerConformance, TheServicePasses) {
  useFixture("conforming");
  set("limits.tools_offered=50");
  serve();
  const auto programs = sourceDir() / "tests/node_modules/.bin";  // scripts/test installs them
  const auto [version, scenario] = GetParam();
  const Finished suite =
      runProgram({programs / "node", programs / "conformance", "server", "--url", url + "/mcp",
                  "--scenario", scenario, "--spec-version", version},
                 program);
  EXPECT_EQ(suite.status, 0) << suite.out << suite.err;
  EXPECT_THAT(suite.out, says(" 0 failed, 0 warnings"));
}

std::vector<ServerScenario> serverScenarios() {
  const char* legacy = "2025-11-25";
  const char* modern = "2026-07-28";
  std::vector<ServerScenario> all{{legacy, "server-initialize"},
                                  {legacy, "ping"},
                                  {legacy, "tools-call-elicitation"},
                                  {modern, "http-header-validation"},
                                  {modern, "input-required-result-request-state"},
                                  {modern, "input-required-result-tampered-state"}};
  for (const char* scenario :
       {"tools-list", "tools-call-simple-text", "tools-call-image", "tools-call-audio",
        "tools-call-embedded-resource", "tools-call-mixed-content", "tools-call-error",
        "tools-call-with-progress", "server-sse-multiple-streams", "dns-rebinding-protection"}) {
    all.emplace_back(legacy, scenario);
    all.emplace_back(modern, scenario);
  }
  return all;
}

INSTANTIATE_TEST_SUITE_P(Scenarios, ServerConformance, testing::ValuesIn(serverScenarios()));

}  // namespace
}  // namespace mortise::test
