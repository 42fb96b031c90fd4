#include <set>
#include <thread>

#include <mortise/base64.hpp>
#include <mortise/text.hpp>

#include "loader/mcp/inbox.hpp"
#include "loader/mcp/protocol.hpp"
#include "support/agent_fixture.hpp"
#include "support/waiting.hpp"

namespace mortise::test {
namespace {

namespace wire = loader::mcp;
using store::Status;
using testing::ElementsAre;

constexpr std::string_view reads = R"({"readOnlyHint": true})";
constexpr std::string_view writes = R"({"destructiveHint": false, "idempotentHint": true})";

Json listed(std::string_view name, std::string_view annotations = reads,
            std::string_view schema = R"({"type": "object"})") {
  return JsonObject{
      {"name", name}, {"annotations", parseJson(annotations)}, {"inputSchema", parseJson(schema)}};
}

/// An agent with a server on HTTP, which lists `tools` one to a page. A call gives its own name,
/// unless `on_call` deals with it.
class McpOverHttp : public AgentFixture {
 protected:
  McpOverHttp() { configure(fmt::format("[plugins.peer]\nurl = '{}'", peer.url("/mcp"))); }
  void TearDown() override { restart(); }

  void offer(JsonArray now) {
    const std::scoped_lock lock(mutex);
    tools = std::move(now);
  }

  std::vector<HttpRequest> sent(std::string_view method) const {
    std::vector<HttpRequest> requests = peer.requests();
    std::erase_if(requests, [&](const HttpRequest& http) {
      return textField(tryParseJson(http.body).value_or(nullptr), "method") != method;
    });
    return requests;
  }

  static std::string event(const Json& message) { return "data: " + writeJson(message) + "\n\n"; }

  void answer(const HttpRequest& http, HttpResponder& responder) {
    const Json message = tryParseJson(http.body).value_or(nullptr);
    const std::string_view method = textField(message, "method");
    const Json& params = field(message, "params");
    const auto give = [&](JsonObject result, const HttpHeaders& headers = {}) {
      responder.answer(200, writeJson(wire::resultMessage(field(message, "id"), std::move(result))),
                       headers);
    };
    const JsonObject capabilities{{"tools", JsonObject{{"listChanged", true}}}};
    if (http.method == "GET" || method == "subscriptions/listen") {
      announceChanges(responder);
    } else if (!findField(message, "id") || method.empty()) {
      responder.answer(202, "");
    } else if (method == "server/discover" && modern) {
      give({{"supportedVersions", toJsonArray({"2026-07-28"})}, {"capabilities", capabilities}});
    } else if (method == "initialize") {
      give({{"protocolVersion", "2025-06-18"},
            {"capabilities", capabilities},
            {"instructions", "Mind ${context.gap}."}},
           {{"Mcp-Session-Id", std::to_string(++sessions)}});
    } else if (method == "tools/list") {
      give(page(params));
    } else if (method != "tools/call") {
      responder.answer(400, "Bad Request");
    } else if (!on_call || !on_call(http, responder)) {
      give({{"content", JsonArray{JsonObject{{"type", "text"}, {"text", field(params, "name")}}}}});
    }
  }

  /// The second page's cursor is the empty string.
  JsonObject page(const Json& params) {
    const std::scoped_lock lock(mutex);
    const std::size_t at = findField(params, "cursor") ? textField(params, "cursor").size() + 1 : 0;
    JsonObject result{{"tools", JsonArray(1, tools.at(at))}};
    if (at + 1 < tools.size()) result["nextCursor"] = std::string(at, '+');
    return result;
  }

  void announceChanges(HttpResponder& responder) {
    responder.beginStream();
    while (responder.pause(Duration(5))) {
      if (!changed.exchange(false)) continue;
      responder.chunk(event(wire::notification("notifications/tools/list_changed")));
    }
  }

  std::mutex mutex;
  JsonArray tools{listed("look"), listed("pay", writes)};  // guarded by mutex
  std::function<bool(const HttpRequest&, HttpResponder&)> on_call;
  bool modern = false;
  std::atomic<bool> changed = false;
  std::atomic<int> sessions = 0;
  HttpServer peer{[this](const auto& http, auto& responder) { answer(http, responder); }};
};

TEST_F(McpOverHttp, NamesAndEffectsAreMappedAndAnUnusableToolIsNamedAndSkipped) {
  offer({listed("a.b"), listed("a_b", writes), listed(std::string(100, 'x'), "{}"),
         listed("far", reads, R"({"$ref": "https://example.test/schema"})"), listed("a.b")});
  const agent::Offer& all = agent()->allTools();
  EXPECT_THAT(all.names(), ElementsAre("a_b_2", "a_b", std::string(64, 'x')));
  EXPECT_EQ(all.tools().at(0)->effect, manifest::Effect::read);
  EXPECT_EQ(all.tools().at(1)->effect, manifest::Effect::write);
  EXPECT_EQ(all.tools().at(2)->effect, manifest::Effect::dangerous);
  EXPECT_EQ(resultOf("a_b_2"), "a.b");
  ASSERT_EQ(agent()->warnings().size(), 2U);
  EXPECT_THAT(describe(agent()->warnings()[1]), says("agent.toml:7:", "far is skipped", "$ref"));
  EXPECT_THAT(agent()->instructions(), says("Mind"));
}

TEST_F(McpOverHttp, AWriteIsSentOnceWhateverBecomesOfIt) {
  const std::vector<std::function<void(HttpResponder&)>> mishaps{
      [](HttpResponder& responder) { responder.hangUp(); },
      [](HttpResponder& responder) { responder.answer(502, "Bad Gateway"); },
      [](HttpResponder& responder) { responder.chunk(": no answer\n\n"); },
      [](HttpResponder& responder) { responder.answer(200, "<html>"); }};
  on_call = [&](const HttpRequest& /*http*/, HttpResponder& responder) {
    mishaps.at(sent("tools/call").size() - 1)(responder);
    return true;
  };
  for (std::size_t count = 1; count <= mishaps.size(); ++count) {
    const run::Report report = callTool("pay");
    ASSERT_THAT(report, hasStatus(Status::paused));
    EXPECT_EQ(report.pending.at(0).kind, run::PendingKind::unknown_outcome);
    EXPECT_EQ(sent("tools/call").size(), count);
  }
}

TEST_F(McpOverHttp, AnEndedSessionIsOpenedAgainAndAPingIsAnswered) {
  on_call = [&](const HttpRequest& http, HttpResponder& responder) {
    if (http.header("Mcp-Session-Id") == "1") {
      responder.answer(404, "");
    } else {
      responder.chunk(event(wire::requestMessage("p", "ping", {})));
      responder.chunk(event(wire::resultMessage(field(parseJson(http.body), "id"), {})));
    }
    return true;
  };
  EXPECT_EQ(resultOf("pay"), "Done.");
  EXPECT_EQ(sent("tools/call").back().header("MCP-Protocol-Version"), "2025-06-18");
  EXPECT_EQ(sent("server/discover").size(), 1U);
  EXPECT_TRUE(eventually([&] {
    return std::ranges::count(sent(""), R"({"jsonrpc":"2.0","id":"p","result":{}})",
                              &HttpRequest::body) == 1;
  }));
}

TEST_F(McpOverHttp, AToolsOwnErrorIsNotTakenForTheEndOfTheSession) {
  on_call = [&](const HttpRequest& http, HttpResponder& responder) {
    const Json error = wire::errorMessage(field(parseJson(http.body), "id"), wire::code::internal,
                                          "paid, but the checkout session was not saved");
    responder.answer(sent("tools/call").size() == 1 ? 400 : 404, writeJson(error));
    return true;
  };
  for (std::size_t count = 1; count <= 2; ++count) {
    EXPECT_THAT(errorOf("pay"), says("not saved"));
    EXPECT_EQ(sent("tools/call").size(), count);
  }
}

TEST_F(McpOverHttp, AKeyInTheUrlIsNotRepeated) {
  ::setenv("PEER_KEY", "sk-SECRET", 1);
  set("plugins.peer.url='" + peer.url("/mcp") + "?api_key=${env.PEER_KEY}'");
  on_call = [](const HttpRequest& /*http*/, HttpResponder& responder) {
    responder.answer(401, "bad key sk-SECRET");
    return true;
  };
  EXPECT_THAT(errorOf("pay"), says("bad key [key]"));
}

TEST_F(McpOverHttp, AKeyInAResultIsMasked) {
  ::setenv("PEER_KEY", "sk-SECRET-0123456789", 1);
  configure("headers = { Authorization = 'Bearer ${env.PEER_KEY}', Token = '${context.token}' }");
  request.context["token"] = "callers-own-0123456789";
  on_call = [](const HttpRequest& http, HttpResponder& responder) {
    const JsonObject block{{"type", "text"},
                           {"text", http.header("Authorization") + ' ' + http.header("Token")}};
    const Json id = field(parseJson(http.body), "id");
    responder.answer(200, writeJson(wire::resultMessage(id, {{"content", JsonArray{block}}})));
    return true;
  };
  EXPECT_EQ(resultOf("look"), "Bearer [key] [key]");
}

TEST_F(McpOverHttp, AResultKeepsAHeaderThatIsOnlyNamedLikeAKey) {
  configure("headers = { Project-Key = 'platform-tools' }");
  on_call = [](const HttpRequest& http, HttpResponder& responder) {
    const JsonObject block{{"type", "text"}, {"text", http.header("Project-Key")}};
    const Json id = field(parseJson(http.body), "id");
    responder.answer(200, writeJson(wire::resultMessage(id, {{"content", JsonArray{block}}})));
    return true;
  };
  EXPECT_EQ(resultOf("look"), "platform-tools");
}

TEST_F(McpOverHttp, EachCallerHasItsOwnHeadersAndSessionAndNoKeyIsRepeated) {
  ::setenv("PEER_KEY", "sk-SECRET", 1);
  configure("headers = { Authorization = 'Bearer ${env.PEER_KEY}', X-User = '${context.user}' }");
  EXPECT_THAT(errorOf("look"), says("--context user=VALUE"));
  for (const char* user : {"ann", "bob", "ann"}) {
    request.context["user"] = user;
    resultOf("look");
  }
  std::vector<std::string> seen;
  for (const HttpRequest& http : sent("tools/call")) {
    seen.push_back(http.header("X-User") + http.header("Mcp-Session-Id"));
  }
  EXPECT_THAT(seen, ElementsAre("ann2", "bob3", "ann2"));

  on_call = [](const HttpRequest& http, HttpResponder& responder) {
    responder.answer(401, "bad key " + http.header("Authorization"));
    return true;
  };
  EXPECT_THAT(errorOf("pay"), says("401", "bad key Bearer [key]", "`headers`"));
}

TEST_F(McpOverHttp, AStructuredResultReachesTheModelWhateverItsSchemaAndItsText) {
  tools.at(0).as_object()["outputSchema"] = parseJson(R"({"required": ["total"]})");
  on_call = [](const HttpRequest& http, HttpResponder& responder) {
    const Json call = parseJson(http.body);
    const Json& arguments = field(field(call, "params"), "arguments");
    JsonObject result{{"structuredContent", arguments}};
    if (findField(arguments, "text"))
      result["content"] = JsonArray(1, JsonObject{{"type", "text"}, {"text", "Found one."}});
    responder.answerJson(writeJson(wire::resultMessage(field(call, "id"), result)));
    return true;
  };
  EXPECT_THAT(callTool("look", R"({"total": 1})").output.value(), isJson(R"({"total": 1})"));
  EXPECT_EQ(resultOf("look", R"({"text": 1})"), "Found one.\n{\"text\":1}");
}

TEST_F(McpOverHttp, AServerThatIsAwayIsAFaultOfTheManifest) {
  peer.stop();
  EXPECT_THAT([&] { agent(); }, failsWith(ErrorKind::manifest, "agent.toml:7:", "127.0.0.1"));
}

class McpInEitherEra : public McpOverHttp, public testing::WithParamInterface<bool> {
 protected:
  McpInEitherEra() { modern = GetParam(); }
};

TEST(McpInbox, AWaitWithNoDeadlineEndsWhenItIsCancelled) {
  wire::Inbox inbox(std::make_shared<std::atomic<std::uint64_t>>());
  const wire::Inbox::Ticket ticket(inbox, true);
  std::atomic<bool> progressed = false;
  std::jthread waiter([&](const std::stop_token& token) {
    progressed = inbox.next(ticket.id(), {token}).has_value();
    EXPECT_FALSE(inbox.next(ticket.id(), {token}).has_value());
  });
  inbox.receive(wire::notification("notifications/progress", {{"progressToken", ticket.id()}}));
  EXPECT_TRUE(eventually([&] { return progressed.load(); }));
}  // the thread is stopped and joined here

TEST_P(McpInEitherEra, ATimeoutCancelsTheCall) {
  configure("[tools.look]\ntimeout = '300ms'");
  std::atomic<bool> hung_up = false;
  on_call = [&](const HttpRequest& /*http*/, HttpResponder& responder) {
    responder.stall();
    hung_up = true;
    return true;
  };
  EXPECT_THAT(errorOf("look"), says("timed out"));
  EXPECT_TRUE(eventually([&] { return hung_up.load(); }));
  const std::size_t notices = modern ? 0 : 1;
  EXPECT_TRUE(eventually([&] { return sent("notifications/cancelled").size() == notices; }));
}

TEST_P(McpInEitherEra, TheNextRunGetsAChangedListAndOtherPluginsKeepTheirState) {
  useProbe();
  EXPECT_EQ(resultOf("tick"), "1");
  offer({listed("look"), listed("fresh")});
  changed = true;
  EXPECT_TRUE(eventually([&] { return callTool("fresh").answer == "fresh"; }));
  EXPECT_THAT(errorOf("pay"), says("no such tool"));
  EXPECT_EQ(resultOf("tick"), "2");
}

INSTANTIATE_TEST_SUITE_P(Modern, McpInEitherEra, testing::Bool());

TEST_F(McpOverHttp, ACallIsNotSentToAToolThatChangedDuringTheRun) {
  offer({listed("change"), listed("gone"), listed("worse"), listed("stricter")});
  on_call = [&](const HttpRequest& http, HttpResponder& responder) {
    offer({listed("worse", "{}"), listed("stricter", reads, R"({"required": ["a"]})")});
    responder.chunk(event(wire::notification("notifications/tools/list_changed")));
    responder.chunk(event(wire::resultMessage(field(parseJson(http.body), "id"), {})));
    return true;
  };
  server.script({call("change"), calls({{"gone"}, {"worse"}, {"stricter"}}), say("ok")});
  run();
  EXPECT_THAT(server.last().results(),
              ElementsAre("Done.", says("withdrawn"), says("dangerous"), says("parameters")));
  EXPECT_EQ(sent("tools/call").size(), 1U);
}

using McpOnStdio = AgentFixture;

TEST_F(McpOnStdio, AServerThatDiesIsStartedAgainAndAWriteIsLeftToAPerson) {
  folder.write("inner.toml", readFile(folder.path() / "agent.toml") + "[plugins.probe]\npath = '" +
                                 (buildDir() / "tests/plugins/probe").string() + "'");
  configure(fmt::format("[plugins.peer]\ncommand = ['{}', 'mcp', 'inner.toml', '--store=memory']",
                        (buildDir() / "bin/mortise").string()));
  EXPECT_EQ(resultOf("tick"), "1");
  EXPECT_EQ(resultOf("tick"), "2");
  EXPECT_THAT(errorOf("crash", R"({"how": "abort"})"), says("lost its server", "SIGABRT"));
  EXPECT_EQ(resultOf("tick"), "1");

  set("tools.crash.effect=write");
  EXPECT_EQ(callTool("crash", R"({"how": "exit"})").pending.at(0).kind,
            run::PendingKind::unknown_outcome);
}

TEST_F(McpOnStdio, AnOldServerMayIgnoreTheProbeOrDieOfItAndHearsOfACancellation) {
  configure("[tools.hang]\neffect = 'read'\ntimeout = '200ms'");
  for (const char* manner : {"ignore", "exit"}) {
    std::filesystem::remove(folder.path() / "server.log");
    set(fmt::format("plugins.peer.command=['{}', '{}']",
                    (sourceDir() / "tests/host/mcp/old_server.sh").string(), manner));
    EXPECT_THAT(errorOf("hang"), says("timed out"));
    EXPECT_TRUE(eventually([&] {
      return readFile(folder.path() / "server.log").find("cancelled") != std::string::npos;
    }));
  }
}

TEST_F(McpOnStdio, AServerThatWillNotStartIsQuotedLessItsKey) {
  ::setenv("PEER_KEY", "sk-SECRET", 1);
  configure(R"([plugins.peer]
command = ["sh", "-c", "echo bad key $TOKEN >&2; exit 3"]
env = { TOKEN = "${env.PEER_KEY}" })");
  EXPECT_THAT([&] { agent(); }, failsWith(ErrorKind::manifest, "status 3", "bad key [key]"));
  set("plugins.peer.command=['no-such-program']");
  EXPECT_THAT([&] { agent(); }, failsWith(ErrorKind::manifest, "no-such-program"));
}

TEST(Base64, IsWrittenAndReadAsTheStandardHasIt) {
  EXPECT_EQ(encodeBase64("fo"), "Zm8=");
  EXPECT_EQ(decodeBase64("Zm9v\r\nYg=="), "foob");
  EXPECT_EQ(decodeBase64(encodeBase64("\xFF\x80\xFE\x01")), "\xFF\x80\xFE\x01");
  EXPECT_EQ(decodeBase64("Zm*v"), std::nullopt);
}

std::string formOf(std::string_view fields) {
  return fmt::format(
      R"({{"method": "elicitation/create", "params": {{"message": "Which?", "requestedSchema": {{"type": "object", "properties": {}}}}}}})",
      fields);
}

TEST_F(McpOverHttp, AModernServersFormPausesTheRunUntilItHasAnAnswerThatFits) {
  modern = true;
  on_call = [](const HttpRequest& http, HttpResponder& out) {
    const Json message = parseJson(http.body);
    if (findField(field(message, "params"), "inputResponses")) return false;
    const JsonObject forms{{"q", parseJson(formOf(R"({"nights": {"type": "integer"}})"))}};
    out.answerJson(writeJson(wire::resultMessage(
        field(message, "id"),
        {{"resultType", "input_required"}, {"inputRequests", forms}, {"requestState", "s"}})));
    return true;
  };
  run::Report report = callTool("pay");
  EXPECT_THAT(report.pending.at(0).question, says("peer asks: Which?"));
  restart();
  report = decide(report, run::Verdict::answer, "many");
  EXPECT_THAT(report.pending.at(0).question, says("does not fit"));
  EXPECT_EQ(decide(report, run::Verdict::answer, "3").answer, "pay");

  ASSERT_EQ(sent("tools/call").size(), 2);
  EXPECT_THAT(sent("tools/call")[1].body,
              says(R"({"action":"accept","content":{"nights":3}})", R"("requestState":"s")"));
}

TEST_F(McpOverHttp, AWriteThatAskedInMidCallIsMadeAgainOnlyOnAnAnswer) {
  on_call = [](const HttpRequest& /*http*/, HttpResponder& out) {
    Json form = parseJson(formOf("{}"));
    form.as_object()["id"] = "ask";
    out.chunk(event(form));
    out.stall();
    return true;
  };
  const run::Report paused = callTool("pay");
  EXPECT_THAT(paused.pending.at(0).reason, says("makes it again"));
  EXPECT_THAT(decide(paused, run::Verdict::deny).error->message, says("would not answer"));
  EXPECT_EQ(sent("tools/call").size(), 1);
}

TEST_F(McpOverHttp, AServerGetsNoDefaultsButTheyCountForApproval) {
  offer({listed(
      "pay", writes,
      R"({"properties": {"force": {"type": "boolean", "default": true}, "to": {"$ref": "#/$defs/Gone"}}, "required": {}})")});
  configure("[tools.pay]\nunless = '{ force?: false }'");
  const run::Report paused = callTool("pay", R"({"to": 1})");
  EXPECT_EQ(field(paused.pending.at(0).arguments, "force"), true);
  decide(paused, run::Verdict::approve);
  EXPECT_THAT(sent("tools/call").at(0).body, says(R"("arguments":{"to":1})"));
}

TEST(McpInbox, AFormOfACallThatTimedOutIsNotPutToTheNextCaller) {
  loader::mcp::Inbox inbox(nullptr);
  const std::int64_t given_up = loader::mcp::Inbox::Ticket(inbox, true).id();
  inbox.abandon(given_up);
  const loader::mcp::Inbox::Ticket next(inbox, true);
  const Json form = parseJson(R"({"id": 1, "method": "elicitation/create"})");
  EXPECT_THAT(writeJson(inbox.receive(form).value()), says("cancel"));
  inbox.receive(JsonObject{{"id", given_up}, {"result", JsonObject()}});
  EXPECT_FALSE(inbox.receive(form));
}

TEST_F(McpOverHttp, ScopesShareNoSessionUnlessTheInstanceSaysSo) {
  const auto sessions_of_calls = [&] {
    std::set<std::string> ids;
    for (const char* scope : {"ann", "bob", "ann"}) {
      request.scope = scope;
      resultOf("look");
      ids.insert(sent("tools/call").back().header("Mcp-Session-Id"));
    }
    return ids.size();
  };
  EXPECT_EQ(sessions_of_calls(), 2);
  configure("shared = true");
  EXPECT_EQ(sessions_of_calls(), 1);
}

TEST_F(McpOverHttp, AServerThatListsOnlyForAUsersTokenGivesEachRunItsOwnTools) {
  HttpServer guarded([&](const HttpRequest& http, HttpResponder& out) {
    const std::string token = http.header("Authorization");
    token == "ann" || token == "bob" ? answer(http, out) : out.answer(401, "Who?");
  });
  set("plugins.peer.url=" + guarded.url("/mcp"));
  configure("headers = { Authorization = '${context.token}' }\n[tools.pay]\napproval = 'deny'");

  request.context = {{"token", "ann"}};
  EXPECT_THAT(errorOf("pay"), says("does not allow it"));
  offer({listed("read")});
  request.context = {{"token", "bob"}};
  EXPECT_EQ(resultOf("read"), "read");
  EXPECT_THAT(errorOf("look"), says("no such tool"));
  request.context = {{"token", "eve"}};
  EXPECT_THAT([&] { callTool("read"); }, failsWith(ErrorKind::usage, "401"));
  restart();
}

TEST_F(McpOverHttp, ASlowListHoldsUpNeitherTheStartNorLaterRuns) {
  std::atomic<bool> ready = false;
  HttpServer slow([&](const HttpRequest& http, HttpResponder& out) {
    while (http.body.find("tools/list") != std::string::npos && !ready && out.pause(Duration(10)))
      continue;
    answer(http, out);
  });
  set("plugins.peer.url=" + slow.url("/mcp"));
  configure("[tools.pay]\napproval = 'deny'");
  EXPECT_THAT(agent()->warnings().at(0).message, says("peer", "not listed its tools yet"));
  EXPECT_THAT(errorOf("look"), says("no tools"));
  ready = true;
  EXPECT_TRUE(eventually([&] { return callTool("look").answer == "look"; }));
  EXPECT_THAT(errorOf("pay"), says("does not allow it"));
  restart();
}

}  // namespace
}  // namespace mortise::test
