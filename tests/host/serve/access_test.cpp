#include <mortise/text.hpp>

#include "manifest/secrets/tokens.hpp"
#include "served.hpp"
#include "support/matchers.hpp"

namespace mortise::test {
namespace {

class Tokens : public Served {
 protected:
  Tokens() {
    for (const std::string name : {"ANN", "BOB", "DESK", "SITE"}) {
      setenv(name.c_str(), keyOf(name).c_str(), 1);
    }
    settings.tokens = folder.write("tokens.toml", R"(token = [
      { key_env = "ANN", scope = "a", can = ["run", "read"], context = { customer = "ann" } },
      { key_env = "BOB", scope = "b", can = ["run", "read", "approve"] },
      { key_env = "DESK", scope = "*", can = ["read", "approve"], name = "the desk" },
      { key_env = "SITE", scope = "*", can = ["run"] },
    ])");
  }

  static std::string keyOf(const std::string& name) { return "a-long-enough-key-of-" + name; }
  static net::Headers as(const std::string& name) {
    return {{"Authorization", "Bearer " + keyOf(name)}};
  }
};

TEST_F(Tokens, OnlyHealthAndTheDescriptionAreOpen) {
  EXPECT_EQ(get("/healthz").status, 200);
  const Answer api = get("/openapi.json");
  ASSERT_GT(objectField(api.json, "paths").size(), 10);
  for (const auto& [path, methods] : objectField(api.json, "paths")) {
    if (path == "/healthz" || path == "/openapi.json") continue;
    for (const auto& operation : methods.as_object()) {
      std::string method(operation.key());
      std::ranges::transform(method, method.begin(), toupper);
      const std::string target = replaceAll(path, "{id}", "x");
      EXPECT_THAT(ask(method, target, ""), isError(401)) << target;
      EXPECT_THAT(ask(method, target, "", as("AN")), isError(401)) << target;
    }
  }
  EXPECT_THAT(get("/metrics", as("ANN")), isError(403, "all scopes"));
  EXPECT_EQ(get("/metrics", as("DESK")).status, 200);
  EXPECT_EQ(get("/v1/me", as("DESK"))["can"], R"(["read","approve"])");
}

TEST_F(Tokens, ErasingAScopeNeedsItsOwnRightOverAllScopes) {
  settings.tokens = folder.write("tokens.toml", R"(token = [
    { key_env = "ANN", scope = "a", can = ["erase"] },
    { key_env = "DESK", scope = "*", can = ["run", "read", "approve"] },
    { key_env = "SITE", scope = "*", can = ["erase"] },
  ])");
  EXPECT_THAT(ask("DELETE", "/v1/scopes/a", "", as("ANN")), isError(403, "all scopes"));
  EXPECT_THAT(ask("DELETE", "/v1/scopes/a", "", as("DESK")), isError(403, "`erase`"));
  EXPECT_EQ(ask("DELETE", "/v1/scopes/a", "", as("SITE")).status, 200);
}

TEST_F(Tokens, ARunOfAnotherScopeDoesNotExist) {
  server.script({call("wipe", R"({"target": "disk"})")});
  const std::string path = begin(go, as("ANN"));
  EXPECT_THAT(get(path, as("BOB")), isError(404));
  EXPECT_THAT(get(path + "/events", as("BOB")), isError(404));
  EXPECT_THAT(post(path + "/resume", R"({"approve": true})", as("BOB")), isError(404));
  EXPECT_THAT(post(path + "/cancel", "", as("BOB")), isError(404));
  EXPECT_THAT(ask("DELETE", path, "", as("BOB")), isError(404));
  EXPECT_EQ(get("/v1/runs", as("BOB"))["runs"], "[]");
  EXPECT_THAT(get("/v1/runs?scope=a", as("BOB")), isError(403));
  EXPECT_THAT(get(path, as("SITE")), isError(403, "`read`"));
  EXPECT_EQ(get(path, as("DESK"))["scope"], "a");
}

TEST_F(Tokens, TheTokenDecidesTheScopeAndItsContext) {
  server.script({say("1"), say("2")});
  EXPECT_EQ(get(begin(go, as("ANN")), as("ANN"))["context"], R"({"customer":"ann"})");
  const std::string_view for_b = R"({"agent": "test", "input": "Go.", "scope": "b"})";
  EXPECT_THAT(post("/v1/runs", for_b, as("ANN")), isError(403, "scope"));
  EXPECT_THAT(post("/v1/runs", R"({"agent": "test", "input": "x", "context": {"customer": "bob"}})",
                   as("ANN")),
              isError(403, "context.customer"));
  EXPECT_THAT(post("/v1/runs", go, as("DESK")), isError(403, "`run`"));
  EXPECT_EQ(get(begin(for_b, as("SITE")), as("BOB")).status, 200);
}

TEST_F(Tokens, ACustomerAnswersQuestionsAndDecidesNothingElse) {
  set("strategy.ask_user=true");
  set("tools.append.timeout=50ms");
  server.script({call("askUser", R"({"question": "Which?"})"), call("wipe", R"({"target": "x"})"),
                 call("append", R"({"line": "pay", "ms": 500})")});
  const std::string path = begin(go, as("ANN"));
  const auto refuses_ann = [&] {
    for (const std::string_view decision :
         {R"({"approve": true})", R"({"edit": {}})", R"({"deny": "No."})", R"({"result": "ok"})"}) {
      EXPECT_THAT(post(path + "/resume", decision, as("ANN")), isError(403, "`approve`"));
    }
  };
  EXPECT_THAT(post(path + "/resume", R"({"answer": "x"})", as("ANN"))["pending"], says("approval"));
  refuses_ann();
  EXPECT_THAT(post(path + "/resume", R"({"approve": true, "id": "3.0"})", as("DESK"))["pending"],
              says("unknown_outcome"));
  refuses_ann();
  EXPECT_THAT(get(path, as("ANN")).text, says(R"("by":"the desk")"));
}

TEST_F(Tokens, AFaultyFileIsReportedWholeAndEchoesNoKey) {
  const auto file = folder.write("bad.toml", R"(token = [
    { key_env = "ANN", scope = "a", can = ["aprove"] },
    { key_env = "ANN", can = ["run"], key = "hunter2" },
    { key_env = "NOT_SET_ANYWHERE", scope = "a", can = ["run"], name = "" },
    { key_env = "sk-hunter2", scope = "a", can = ["run"] },
  ])");
  const auto read = [&] { manifest::readTokens(file); };
  EXPECT_THAT(read, failsWith(ErrorKind::manifest, "bad.toml:2:", "can[0]", "scope",
                              "same key as the token on line 2", "NOT_SET_ANYWHERE is not set",
                              "token[2].name"));
  EXPECT_THAT(read, testing::ThrowsMessage<Error>(testing::Not(says("hunter2"))));
}

using NoTokens = Served;

TEST_F(NoTokens, OnlyLoopbackIsServedAndOnlyToItsOwnPages) {
  EXPECT_EQ(get("/v1/me", {{"Host", "localhost:1"}, {"Origin", "http://localhost:1"}}).status, 200);
  EXPECT_EQ(get("/v1/me", {{"Host", "[::1]:1"}}).status, 200);
  for (const std::string origin : {"null", "http://localhost:1", "https://shop.example"}) {
    EXPECT_THAT(post("/v1/runs", go, {{"Origin", origin}}), isError(403, "origin"));
  }
  EXPECT_THAT(get("/v1/runs", {{"Host", "127.0.0.1.shop.example"}}), isError(403, "Host"));
  settings.listen = "0.0.0.0:0";
  EXPECT_THAT([&] { serve(); }, failsWith(ErrorKind::usage, "--tokens"));
  settings.listen = "8080";
  EXPECT_THAT([&] { serve(); }, failsWith(ErrorKind::usage, "HOST:PORT"));
}

TEST_F(Tokens, CallingAToolOverMcpTakesItsOwnRight) {
  settings.tokens = folder.write("tokens.toml", R"(token = [
    { key_env = "ANN", scope = "a", can = ["run"] }, { key_env = "BOB", scope = "a", can = ["call"] }])");
  const auto send = [&](const std::string& name, std::string_view method) {
    net::Headers headers = as(name);
    headers.emplace_back("Mcp-Session-Id", "s");
    return post(
               "/mcp",
               fmt::format(
                   R"({{"jsonrpc": "2.0", "id": 1, "method": "{}", "params": {{"name": "tick"}}}})",
                   method),
               headers)
        .text;
  };
  EXPECT_THAT(send("ANN", "tools/list"),
              testing::AllOf(says(R"("name":"test")"), testing::Not(says("tick"))));
  EXPECT_THAT(send("ANN", "tools/call"), says("can `call`"));
  EXPECT_THAT(ran(), testing::IsEmpty());
  EXPECT_THAT(send("BOB", "tools/list"), testing::Not(says(R"("name":"test")")));
  send("BOB", "tools/call");
  EXPECT_THAT(ran(), testing::SizeIs(1));
}

TEST_F(Tokens, ATokenForSomeAgentsSeesNothingOfTheOthers) {
  settings.tokens = folder.write("tokens.toml", R"(token = [
    { key_env = "ANN", scope = "a", can = ["run", "read"], agents = ["test"] },
    { key_env = "BOB", scope = "a", can = ["run", "read", "approve"], agents = ["other"] }])");
  server.script({call("wipe", R"({"target": "disk"})")});
  const std::string path = begin(go, as("ANN"));

  EXPECT_THAT(post("/v1/runs", go, as("BOB")), isError(404));
  EXPECT_THAT(get(path, as("BOB")), isError(404));
  EXPECT_THAT(post(path + "/resume", R"({"approve": true})", as("BOB")), isError(404));
  for (const char* list : {"/v1/runs", "/v1/runs?agent=test", "/v1/agents", "/v1/models"}) {
    EXPECT_THAT(get(list, as("BOB")).text, testing::Not(says("test"))) << list;
    EXPECT_THAT(get(list, as("ANN")).text, says("test")) << list;
  }
}

}  // namespace
}  // namespace mortise::test
