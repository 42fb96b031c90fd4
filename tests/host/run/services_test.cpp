#include "probe_run.hpp"
#include "run/services/notes.hpp"

namespace mortise::test {
namespace {

class ServicesTest : public AgentFixture {
 protected:
  ServicesTest() { useFixture("puppet"); }

  Json served(std::string_view operation, std::string_view input = "{}") {
    const std::string result =
        resultOf("request", fmt::format(R"({{"operation": "{}", "input": {}}})", operation, input));
    return tryParseJson(result).value_or(Json(result));
  }
};

TEST_F(ServicesTest, ACallKnowsItsRunAndItsDeadline) {
  request = {.scope = "acme", .context = {{"room", "hall"}}};
  const Json context = served("context");
  EXPECT_EQ(textField(context, "scope"), "acme");
  EXPECT_EQ(textField(context, "key"), std::string(textField(context, "run")) + "/0.0");
  EXPECT_THAT(field(context, "values"), isJson(R"({"room": "hall"})"));
  EXPECT_THAT(integerField(context, "time_left_ms").value(),
              testing::AllOf(testing::Gt(0), testing::Le(60'000)));
}

TEST(Notes, AListLeavesOutTheOldestPastItsSize) {
  const auto store = store::openStore("memory");
  const std::string value = '"' + std::string(mebibyte - 2, 'x') + '"';
  for (int number = 0; number < 65; ++number) store->setNote({}, std::to_string(number), value);
  const auto notes = run::performNoteStep(*store, {}, {.list = ""}).notes.value();
  ASSERT_EQ(notes.size(), 64);
  EXPECT_EQ(notes.back().key, "1");
}

TEST_F(ServicesTest, NotesLastWithinAScope) {
  served("notes", R"({"items": [{"set": "a/1", "value": [1]}, {"set": "b", "value": 2}]})");
  restart();
  const std::string_view read = R"({"items": [{"get": "a/1"}, {"erase": "b"}, {"get": "b"}]})";
  EXPECT_THAT(served("notes", read), isJson(R"({"items": [{"value": [1]}, {}, {}]})"));
  request.scope = "another";
  EXPECT_THAT(served("notes", read), isJson(R"({"items": [{}, {}, {}]})"));
  EXPECT_THAT(toText(served("notes", R"({"items": [{}]})")), says("failed", "get, set"));
}

TEST_F(ServicesTest, TextIsValidatedAsAModelsWouldBe) {
  EXPECT_THAT(served("validate", R"({"type": "{ n: integer }", "text": "{'n': '2',}"})"),
              isJson(R"({"valid": true, "value": {"n": 2}, "errors": [], "paths": []})"));
  EXPECT_EQ(served("validate", R"({"type": {"maximum": 1}, "value": 2})").at("valid"), false);
  EXPECT_THAT(toText(served("validate", R"({"type": "strng"})")), says("column 1", "string"));
}

TEST_F(ServicesTest, EmbeddingsNeedAModelInThatRole) {
  EXPECT_EQ(served("embed", R"({"texts": ["a"]})"), "unsupported");
  const HttpServer embedder([](const HttpRequest& /*request*/, HttpResponder& responder) {
    responder.answerJson(R"({"data": [{"index": 0, "embedding": [0.5, 1]}]})");
  });
  configure(fmt::format("[models.embeddings]\nurl = '{}'\nname = 'mini'", embedder.url("/v1")));
  EXPECT_THAT(served("embed", R"({"texts": ["a"]})"),
              isJson(R"({"model": "mini", "vectors": [[0.5, 1]]})"));
}

TEST_F(ServicesTest, AKeyThatAToolEchoesIsNeitherStoredNorSentOn) {
  ::setenv("ECHOED_KEY", "sk-echoed/\"0123456789", 1);
  ::setenv("ECHOED_WORD", "postgres", 1);
  useProbe();
  set("model.key_env=ECHOED_KEY");
  set("model.headers.X-Api-Key='${env.ECHOED_WORD}'");
  set("model.headers.Cache-Key=written-in-the-manifest");
  const std::string key = R"(sk-echoed/\"0123456789)";
  server.script({call("echo", R"({"text": "postgres written-in-the-manifest"})"), say("Done.")});
  EXPECT_THAT(run(), hasStatus(store::Status::done));
  EXPECT_THAT(server.last().results(), ElementsAre("postgres written-in-the-manifest"));

  const Report echoed = callTool("echo", R"({"text": "<)" + key + R"(>"})");
  EXPECT_EQ(echoed.answer, "<[key]>");
  EXPECT_EQ(textField(entries(echoed, "result").at(0), "text"), "<[key]>");
  EXPECT_THAT(errorOf("fail", R"({"message": "bad )" + key + R"("})"), says("bad [key]"));
  EXPECT_EQ(resultOf("echo", R"({"text": "sk-echoed\\/\\\"0123456789"})"), "[key]");

  std::string told;
  controls.observer = [&](const run::Event& event) {
    if (const auto* progress = event.as<run::Progress>()) told = progress->message;
  };
  served("progress", R"({"done": 1, "message": ")" + key + R"("})");
  EXPECT_EQ(told, "[key]");
}

TEST_F(ServicesTest, AToolHasNoEffectsOfAStrategy) {
  EXPECT_EQ(served("complete"), "unsupported");
  EXPECT_EQ(served("call"), "unsupported");
}

TEST_F(ServicesTest, ProgressReachesTheObserverAndNotTheJournal) {
  std::vector<std::string> kinds;
  controls.observer = [&](const run::Event& event) { kinds.emplace_back(event.kind()); };
  const Report report = callTool("request", R"({"operation": "progress", "input": {"done": 1}})");
  EXPECT_THAT(kinds, ElementsAre("intent", "progress", "result"));
  EXPECT_THAT(entries(report, "progress"), IsEmpty());
}

}  // namespace
}  // namespace mortise::test
