// What the conformance suite, in tests/host/mcp, does not try: renewal, scopes and the file.
#include <mortise/text.hpp>

#include "base/concurrency/threads.hpp"
#include "base/percent.hpp"
#include "net/http.hpp"
#include "support/agent_fixture.hpp"
#include "support/http_server.hpp"
#include "support/matchers.hpp"

namespace mortise::test {
namespace {

using testing::Not;

/// An MCP server that is its own issuer. A refresh token is good once.
class Guarded : public AgentFixture {
 protected:
  Guarded() { configure(fmt::format("[plugins.crm]\nurl = '{}'", site.url("/mcp"))); }

  Finished logIn(const std::string& scope) {
    Program login = startMortise({"login", "AGENT", "crm", "--scope", scope});
    EXPECT_TRUE(login.awaitOutput("\n")) << login.printed().err;
    const std::string page = login.printed().out;
    const auto parameter = [&](const std::string& name) {
      const std::size_t start = page.find(name + '=') + name.size() + 1;
      return percentDecoded(page.substr(start, page.find_first_of("&\n", start) - start));
    };
    const std::string back = parameter("redirect_uri") + "?code=" + scope + "&state=";
    EXPECT_EQ(net::send({.url = back + "forged"}, {}).status, 404);
    EXPECT_EQ(net::send({.url = back + parameter("state")}, {}).status, 200);
    return login.finish();
  }

  void serve(const HttpRequest& asked, HttpResponder& out) {
    const std::scoped_lock lock(mutex);
    if (asked.target == "/mcp") {
      serveTools(asked, out);
    } else if (asked.target == "/register") {
      out.answerJson(R"({"client_id": "made"})");
    } else if (asked.target != "/token") {
      out.answer(404, "");
    } else if (issuer_is_down) {
      out.answer(503, "");
    } else {
      issue(asked.body, out);
    }
  }

  void issue(const std::string& form, HttpResponder& out) {
    const bool refreshes = form.starts_with("grant_type=refresh_token");
    const std::string given(split(split(form, '&').at(1), '=').at(1));
    if (refreshes && !owners.contains(given)) {
      out.answerJson(R"({"error": "invalid_grant"})", 400);
      return;
    }
    const std::string owner = refreshes ? owners.extract(given).mapped() : given;
    const std::string access = fmt::format("secret-access-{}", ++issued);
    const std::string refresh = fmt::format("secret-refresh-{}", issued);
    owners[access] = owners[refresh] = owner;
    out.answerJson(writeJson(JsonObject{{"access_token", access}, {"refresh_token", refresh}}));
  }

  void serveTools(const HttpRequest& asked, HttpResponder& out) {
    const std::string token = replaceAll(asked.header("Authorization"), "Bearer ", "");
    const Json message = tryParseJson(asked.body).value_or(nullptr);
    if (!owners.contains(token) || !findField(message, "id")) {
      out.answer(owners.contains(token) ? 405 : 401, "");
      return;
    }
    JsonObject reply{{"jsonrpc", "2.0"}, {"id", field(message, "id")}};
    reply["result"] =
        parseJson(fmt::format(R"({{"protocolVersion": "2025-11-25", "capabilities": {{}},
        "tools": [{{"name": "who", "inputSchema": {{}}, "annotations": {{"destructiveHint": false}}}}],
        "content": [{{"type": "text", "text": "{} by {}"}}]}})",
                              owners.at(token), token));
    if (textField(message, "method") == "server/discover") {
      reply.erase("result");
      reply["error"] = {{"code", -32601}, {"message", "unknown"}};
    }
    out.answerJson(writeJson(reply));
  }

  void expire(std::string_view kind) {
    const std::scoped_lock lock(mutex);
    std::erase_if(owners,
                  [&](const auto& token) { return token.first.find(kind) != std::string::npos; });
  }

  std::mutex mutex;
  std::map<std::string, std::string> owners;  // by token
  int issued = 0;
  std::atomic<bool> issuer_is_down = false;
  HttpServer site{[this](const HttpRequest& asked, HttpResponder& out) { serve(asked, out); }};
};

TEST_F(Guarded, EachScopeHasItsOwnLoginWhichNothingElseStores) {
  EXPECT_THAT(mortise({"check", "AGENT"}).err, says("mortise login AGENT crm"));
  EXPECT_THAT(logIn("ann").err, says("Logged in"));
  EXPECT_EQ(mortise({"call", "AGENT", "who", "--scope", "ann"}).out, "ann by [key]\n");
  EXPECT_THAT(mortise({"call", "AGENT", "who", "--scope", "bob"}).err,
              says("mortise login AGENT crm --scope bob"));
  logIn("bob");
  EXPECT_EQ(mortise({"call", "AGENT", "who", "--scope", "bob"}).out, "bob by [key]\n");

  std::size_t holders = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path())) {
    if (!entry.is_regular_file() || readFile(entry).find("secret-access") == std::string::npos)
      continue;
    ++holders;
    EXPECT_THAT(entry.path().string(), says("state/mortise/logins"));
    EXPECT_EQ(entry.status().permissions(), std::filesystem::perms(0600));
  }
  EXPECT_EQ(holders, 2);

  EXPECT_THAT(mortise({"call", "AGENT", "who", "--scope", "ann", "--set",
                       "plugins.crm.url=" + site.url("/mcp2")})
                  .out,
              Not(says("ann")));
  EXPECT_EQ(site.requests().back().header("Authorization"), "");
  mortise({"forget", "--scope", "ann"});
  EXPECT_THAT(mortise({"call", "AGENT", "who", "--scope", "ann"}).err, says("mortise login"));
}

TEST_F(Guarded, CallsAtOnceRenewATokenOnce) {
  logIn("ann");
  request.scope = "ann";
  EXPECT_EQ(resultOf("who"), "ann by [key]");
  expire("access");
  runTogether(8, [&](std::size_t) { EXPECT_EQ(resultOf("who"), "ann by [key]"); });
  EXPECT_EQ(issued, 2);
}

TEST_F(Guarded, AWriteThatGetsNoTokenIsKnownNotToHaveRun) {
  logIn("ann");
  request.scope = "ann";
  resultOf("who");
  expire("access");
  issuer_is_down = true;
  EXPECT_THAT(errorOf("who"), says("cannot get a token", "503"));
  issuer_is_down = false;
  expire("refresh");
  EXPECT_THAT(errorOf("who"), says("mortise login"));
  logIn("ann");
  EXPECT_EQ(resultOf("who"), "ann by [key]");
}

TEST_F(Guarded, AManifestHoldsNoSecret) {
  configure("oauth = { client_id = 'a', client_secret = 'written' }");
  EXPECT_THAT(mortise({"login", "AGENT", "crm"}).err,
              AllOf(says("client_secret", "${env."), Not(says("'written'"))));
}

TEST_F(Guarded, ATokenServesOnlyInstancesThatWouldBeGrantedIt) {
  program.environment["SECRET"] = "right";
  const auto call_with = [&](const std::string& oauth) {
    return mortise({"call", "AGENT", "who", "--set", "plugins.crm.oauth=" + oauth}).out;
  };
  const std::string client =
      "grant = 'client_credentials', client_id = 'a', client_secret = '${env.SECRET}'";
  EXPECT_EQ(call_with("{" + client + ", scopes = ['admin']}"), "admin by [key]\n");
  EXPECT_EQ(call_with("{" + client + ", scopes = ['read']}"), "read by [key]\n");
  EXPECT_THAT(mortise({"call", "AGENT", "who"}).err, says("mortise login"));
  EXPECT_EQ(call_with("{" + client + ", scopes = ['admin']}"), "admin by [key]\n");
  EXPECT_EQ(issued, 2);
}

}  // namespace
}  // namespace mortise::test
