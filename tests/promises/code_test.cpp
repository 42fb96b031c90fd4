// Plugins, programs and manifests that were written for version 1.
#include "promise.hpp"
#include "support/http_server.hpp"

namespace mortise::test {
namespace {

class FirstPlugin : public Promise {
 protected:
  FirstPlugin() { options.environment["SERVER"] = server.url(); }

  std::string agent = frozen / "c/agent.toml";
  HttpServer server{[](const HttpRequest& /*request*/, HttpResponder& responder) {
    responder.answerJson(R"({"data": [{"index": 0, "embedding": [0.5, 1]}]})");
  }};
};

class FirstPluginPlaced : public FirstPlugin, public testing::WithParamInterface<const char*> {
 protected:
  FirstPluginPlaced() {
    folder.write("elder.toml", readFile(agent) + "isolation = '" + GetParam() + "'\n");
  }
};

TEST_P(FirstPluginPlaced, GivesResultsAndFailures) {
  EXPECT_EQ(printed({"call", "elder.toml", "greet", R"({"name": "Ann"})"}), "Good day, Ann\n");
  EXPECT_THAT(printed({"call", "elder.toml", "draw"}), says("A dot.", "image/png"));

  const auto failure = [&](const std::string& status) {
    return mortise({"call", "elder.toml", "fail", R"({"status": )" + status + '}'}).err;
  };
  EXPECT_THAT(failure("1"), says("fail ran and failed: As asked."));
  EXPECT_THAT(failure("3"), says("elder: As asked."));
  EXPECT_EQ(failure("77"), failure("1"));
}

TEST_P(FirstPluginPlaced, GetsEachService) {
  const std::string arguments = writeJson(JsonObject{{"url", server.url("/page")}});
  EXPECT_EQ(printed({"call", "elder.toml", "useServices", arguments, "--scope=ann",
                     "--context=plan=gold"}),
            "true\n");
  const HttpRequest sent = server.requests().at(0);
  EXPECT_EQ(sent.method + ' ' + sent.target + ' ' + sent.body, "POST /page?q=a%20b ping");
  EXPECT_EQ(sent.header("X-Age"), "1");
}

TEST_P(FirstPluginPlaced, RetrievesAndIndexes) {
  EXPECT_THAT(printed({"search", "elder.toml", "haste"}), says("Make haste slowly."));
  EXPECT_THAT(printed({"index", "elder.toml", "--json"}), says("Indexed."));
}

INSTANTIATE_TEST_SUITE_P(Isolation, FirstPluginPlaced, testing::Values("none", "process"));

TEST_F(FirstPlugin, GetsEachEffectAcrossAPause) {
  const Finished paused = mortise({"run", agent, "Go.", "--json"});
  ASSERT_EQ(paused.status, 3) << paused.out << paused.err;

  const Finished done =
      mortise({"resume", toText(field(paused.json(), "run")), "--answer=Yes.", "--json"});
  EXPECT_EQ(field(done.json(), "answer"), "Kept.") << done.out << done.err;
  EXPECT_TRUE(flagField(done.json(), "unconfirmed"));
  EXPECT_THAT(done.err, says("The elder saw a run end."));
}

TEST_F(FirstPlugin, ChecksItsSettingsAndOptions) {
  const Finished checked = mortise({"check", agent, "--set=plugins.elder.config.greeting=Go away",
                                    "--set=strategy.inner.name=absent"});
  EXPECT_EQ(checked.status, 2);
  EXPECT_THAT(checked.err, says("greeting: is rude", "no plugin named absent"));
}

TEST_F(Promise, TheFirstProgramGetsEachOperation) {
  const Finished finished = runProgram({built / "elder_program"}, options);
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(finished.out, "3 callbacks were released.\n");
}

TEST_F(Promise, EachKeyOfTheFirstManifestsIsStillKnown) {
  options.environment["SERVER"] = serve();
  for (const char* name : {"keys.toml", "servers.toml", "plugins.toml", "strategies.toml"}) {
    printed({"check", name});
  }
}

TEST_F(Promise, TheKeysStillMeanWhatTheyDid) {
  const HttpServer server([](const HttpRequest& /*request*/, HttpResponder& responder) {
    responder.answerJson(R"({"choices": [{"message": {"content": "{\"price\": \"$3\"}"}}],
                             "usage": {"prompt_tokens": 1000, "completion_tokens": 500}})");
  });
  options.environment["SERVER"] = server.url();
  const auto with_context = [&](Words words) {
    words.insert(words.end(), {"--context=user=Ann", "--context=room=bedroom"});
    return printed(words);
  };

  EXPECT_THAT(with_context({"run", "keys.toml", "Go.", "--json"}),
              says(R"("output":{"price":"$3"})", R"("cost":0.002)"));
  const HttpRequest asked = server.requests().back();
  EXPECT_EQ(asked.header("Authorization"), "Bearer " + std::string(key));
  EXPECT_EQ(asked.header("X-Team"), "shop");
  EXPECT_THAT(asked.body, says("Serve Ann on 2", "for $5.", R"("temperature":0.5)", R"("seed":7)"));

  EXPECT_THAT(with_context({"call", "keys.toml", "home_setRoomTemp", R"({"temp": 70})"}),
              says("bedroom"));
  EXPECT_EQ(with_context({"call", "keys.toml", "tellPrice", R"({"item": "Tea"})"}),
            "Tea costs $3\n");
  with_context({"call", "keys.toml", "placeOrder", R"({"item": "tea", "count": 2})"});
  const HttpRequest order = server.requests().back();
  EXPECT_EQ(order.method + ' ' + order.target, "PUT /orders/tea?count=2&urgent=true");
  EXPECT_THAT(parseJson(order.body), isJson(R"({"item": "tea"})"));
}

}  // namespace
}  // namespace mortise::test
