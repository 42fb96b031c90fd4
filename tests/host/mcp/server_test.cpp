#include "mcp/server.hpp"

#include <future>

#include "loader/mcp/protocol.hpp"
#include "support/agent_fixture.hpp"

namespace mortise::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr std::string_view wipe_call = R"({"name": "wipe", "arguments": {"target": "a"}})";

/// A client of the modern era, so each request has a session of its own.
class McpServer : public AgentFixture {
 protected:
  McpServer() { useProbe(); }

  Json modern(std::string_view method, const Json& params) const {
    JsonObject all = params.as_object();
    all["_meta"] = JsonObject{{loader::mcp::meta::version, version},
                              {loader::mcp::meta::capabilities, capabilities},
                              {"progressToken", "p"}};
    return loader::mcp::requestMessage(1, method, std::move(all));
  }

  mcp::Reception deliver(std::string_view text, const net::Headers* headers = nullptr) {
    if (!offered) offered.emplace(supervisor, std::vector{agent()});
    const auto keep = [this](const Json& message) { notices.push_back(message); };
    return mcp::Session(*offered, caller).receive({text, keep, hang_up.get_token(), headers});
  }

  /// The result, or else the error.
  Json ask(std::string_view method, const Json& params = JsonObject()) {
    const mcp::Reception reception = deliver(writeJson(modern(method, params)));
    const Json response = (reception.work ? reception.work() : reception.response).value();
    return field(response, findField(response, "error") ? "error" : "result");
  }

  std::string use(std::string_view params) {
    return writeJson(ask("tools/call", parseJson(params)));
  }

  /// `params` again, with the approval that `asked` wants.
  static Json approving(const Json& asked, std::string_view params) {
    JsonObject again = parseJson(params).as_object();
    again["requestState"] = field(asked, "requestState");
    const std::string_view key = objectField(asked, "inputRequests").begin()->key();
    again["inputResponses"] = JsonObject{{key, JsonObject{{"action", "accept"}}}};
    return again;
  }

  std::optional<mcp::Server> offered;
  mcp::Caller caller{.name = "tester", .scope = "ann"};
  std::string version = "2026-07-28";
  JsonObject capabilities{{"elicitation", JsonObject()}};
  std::stop_source hang_up;
  std::vector<Json> notices;
};

TEST_F(McpServer, TheListTellsEffectsAndHidesWhatIsBoundOrDenied) {
  configure("[tools.setTemp]\nbind = { room = 'bedroom' }\n[tools.crash]\napproval = 'deny'");
  const Json list = ask("tools/list");
  std::map<std::string_view, std::string> tools;
  for (const Json& tool : arrayField(list, "tools"))
    tools[textField(tool, "name")] = writeJson(tool);
  EXPECT_THAT(tools["add"], says(R"("readOnlyHint":true)"));
  EXPECT_THAT(tools["append"], says(R"("readOnlyHint":false,"destructiveHint":false)"));
  EXPECT_THAT(tools["test"], says("task", R"("destructiveHint":true)"));
  EXPECT_THAT(tools["setTemp"], testing::Not(says("bedroom")));
  EXPECT_FALSE(tools.contains("crash"));
  EXPECT_THAT(use(R"({"name": "setTemp", "arguments": {"temp": 60, "room": "living"}})"),
              says("unknown property", "isError"));
  EXPECT_EQ(field(ask("tools/list", JsonObject{{"cursor", "x"}}), "code"), -32602);
}

TEST_F(McpServer, SeveralAgentsArePrefixedAndTheirListIsPaged) {
  std::vector<agent::AgentPtr> agents;
  for (int number = 0; number < 40; ++number) {
    set(fmt::format("agent.name=shop {}", number));
    agents.push_back(agent());
  }
  offered.emplace(supervisor, agents);
  const Json first = ask("tools/list");
  const Json second = ask("tools/list", JsonObject{{"cursor", field(first, "nextCursor")}});
  EXPECT_EQ(arrayField(first, "tools").size() + arrayField(second, "tools").size(),
            agents.size() * (agent()->allTools().tools().size() + 1));
  EXPECT_FALSE(findField(second, "nextCursor"));
  EXPECT_THAT(use(R"({"name": "shop_7_echo", "arguments": {"text": "hi"}})"), says("\"hi\""));
  EXPECT_EQ(supervisor.store().list({.scope = "ann"}, 1).at(0).agent, "shop 7");
}

TEST_F(McpServer, APrefixedNameStillFitsAModelsApi) {
  const agent::AgentPtr other = agent();
  set("agent.name=" + std::string(60, 'a'));
  set("plugins.probe.prefix=" + std::string(20, 'p'));
  offered.emplace(supervisor, std::vector{other, agent()});
  const Json list = ask("tools/list");
  std::string last_echo;
  for (const Json& tool : arrayField(list, "tools")) {
    EXPECT_LE(textField(tool, "name").size(), 64);
    if (field(tool, "description") ==
        other->allTools().find("echo")->signature.description.c_str()) {
      last_echo = textField(tool, "name");
    }
  }
  EXPECT_EQ(last_echo.size(), 64);
  EXPECT_THAT(use(R"({"name": ")" + last_echo + R"(", "arguments": {"text": "hi"}})"),
              says("\"hi\""));
}

TEST_F(McpServer, LimitsHoldAndAWriteThatTimedOutWaitsForTheOperator) {
  configure("[limits]\ntool_output = '100B'\nsteps = 1\n[tools.append]\ntimeout = '20ms'");
  EXPECT_THAT(use(R"({"name": "repeat", "arguments": {"text": "x", "times": 999}})"),
              says("truncated"));
  EXPECT_THAT(use(R"({"name": "append", "arguments": {"line": "x", "ms": 300}})"),
              says("nobody knows", "mortise resume", "isError"));
  server.script({call("tick"), say("So far, 1.")});
  EXPECT_THAT(use(R"({"name": "test", "arguments": {"task": "Go."}})"),
              says("limits.steps", "So far, 1.", "isError"));
  ASSERT_EQ(notices.size(), 1U);
  EXPECT_THAT(field(notices[0], "params"),
              isJson(R"({"progressToken": "p", "progress": 1, "message": "tick"})"));
}

TEST_F(McpServer, AToolsImageComesAsAnImage) {
  useFixture("services");
  set("limits.tools_offered=30");
  EXPECT_THAT(use(R"({"name": "picture"})"),
              says("A dot.", R"({"type":"image","mimeType":"image/png","data":"iQA="})"));
  server.script({call("picture"), say("Drawn.")});
  EXPECT_THAT(use(R"({"name": "test", "arguments": {"task": "Go."}})"),
              says("Drawn.", R"("data":"iQA=")"));
}

TEST_F(McpServer, WithNobodyToAskACallThatNeedsApprovalIsRefused) {
  caller.may_approve = false;
  EXPECT_THAT(use(wipe_call), says("was not run", "may not give", "isError"));
  caller.may_approve = true;
  capabilities.clear();
  EXPECT_THAT(use(wipe_call), says("was not run", "elicitation", "isError"));
  server.script({call("wipe", R"({"target": "a"})"), say("I may not.")});
  EXPECT_THAT(use(R"({"name": "test", "arguments": {"task": "Go."}})"), says("I may not."));
  EXPECT_THAT(ran(), IsEmpty());
  EXPECT_THAT(supervisor.store().list({.status = store::Status::paused}, 1), IsEmpty());
}

TEST_F(McpServer, AnApprovalIsGoodOnceForItsOwnCallAndCaller) {
  const Json asked = ask("tools/call", parseJson(wipe_call));
  ASSERT_EQ(field(asked, "resultType"), "input_required");
  const Json approved = approving(asked, wipe_call);
  const auto refused = [&](const Json& params) {
    return field(ask("tools/call", params), "code") == -32602;
  };
  EXPECT_TRUE(refused(approving(asked, R"({"name": "wipe", "arguments": {"target": "b"}})")));
  caller.scope = "bob";
  EXPECT_TRUE(refused(approved));
  caller.scope = "ann";

  JsonObject unanswered = approved.as_object();
  unanswered.erase("inputResponses");
  EXPECT_EQ(ask("tools/call", unanswered), asked);
  EXPECT_THAT(ran(), IsEmpty());

  offered.reset();  // as if another replica took it
  EXPECT_THAT(writeJson(ask("tools/call", approved)), says("wiped"));
  EXPECT_TRUE(refused(approved));
  EXPECT_THAT(ran(), ElementsAre(R"(wipe {"target":"a"})"));
}

TEST_F(McpServer, FaultyMessagesGetTheirCodesAndStatuses) {
  const auto fault = [&](std::string_view text, const net::Headers* headers = nullptr) {
    const mcp::Reception reception = deliver(text, headers);
    const Json& error = field(reception.response.value(), "error");
    return fmt::format("{} {}", reception.http_status, toText(field(error, "code")));
  };
  EXPECT_EQ(fault("{"), "400 -32700");
  EXPECT_EQ(fault(R"({"jsonrpc": "2.0", "id": 1, "id": 2, "method": "ping"})"), "400 -32700");
  EXPECT_EQ(fault("[]"), "400 -32600");
  EXPECT_EQ(fault(R"({"jsonrpc": "2.0", "id": null, "method": "ping"})"), "400 -32600");
  EXPECT_EQ(fault(R"({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})"), "400 -32602");
  EXPECT_EQ(fault(writeJson(modern("ping", JsonObject()))), "404 -32601");

  const Json list = modern("tools/list", JsonObject());
  net::Headers headers = loader::mcp::routingHeaders(list);
  EXPECT_EQ(fault(writeJson(list), &headers), "200 null");
  headers.pop_back();
  EXPECT_EQ(fault(writeJson(list), &headers), "400 -32020");
  version = "2099-01-01";
  EXPECT_EQ(fault(writeJson(modern("tools/list", JsonObject()))), "400 -32022");
}

TEST_F(McpServer, HangingUpCancelsTheRun) {
  const Json params = parseJson(R"({"name": "sleep", "arguments": {"ms": 2000}})");
  auto response =
      std::async(std::launch::async, deliver(writeJson(modern("tools/call", params))).work);
  ASSERT_TRUE(eventually([&] { return !ran().empty(); }));
  hang_up.request_stop();
  EXPECT_EQ(response.get(), std::nullopt);
  EXPECT_EQ(supervisor.store().list({}, 1).at(0).status, store::Status::cancelled);
}

TEST_F(McpServer, OnStdioCallsOverlapAndOnlyMessagesAreOnStdout) {
  Program host = startMortise({"mcp", "AGENT"});
  const auto type = [&](int id, std::string_view method, std::string_view params) {
    const Json message = loader::mcp::requestMessage(id, method, parseJson(params).as_object());
    host.type(writeJson(message) + "\r\n");
  };
  type(1, "initialize",
       R"({"protocolVersion": "2025-06-18", "capabilities": {"elicitation": {}}})");
  type(2, "tools/call", R"({"name": "sleep", "arguments": {"ms": 60000}})");
  type(3, "tools/call", R"({"name": "print", "arguments": {"text": "noise"}})");
  ASSERT_TRUE(host.awaitOutput("printed"));
  type(4, "tools/call", wipe_call);
  ASSERT_TRUE(host.awaitOutput("elicitation/create"));
  const Finished finished = host.finish(
      R"({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 2}})");

  EXPECT_EQ(finished.status, 0);
  const std::vector<Json> lines = finished.jsonLines();
  ASSERT_EQ(lines.size(), 4U) << finished.out;
  EXPECT_THAT(writeJson(lines[0]), says("2025-06-18"));
  EXPECT_THAT(writeJson(lines[3]), says(R"("id":4)", "no answer", "isError"));
}

}  // namespace
}  // namespace mortise::test
