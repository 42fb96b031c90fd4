// Asking a server what its model can do. The answers are cut down from those of the real servers.
#include <latch>

#include <fmt/format.h>

#include "base/concurrency/threads.hpp"
#include "model/client/endpoint.hpp"
#include "model_rig.hpp"

namespace mortise::model {
namespace {

using test::call;
using test::say;
using test::says;
using testing::ElementsAre;
using testing::Not;

void actAsOllama(Rig& rig, std::string_view capabilities, int window) {
  rig.server.describe("/api/show", fmt::format(R"({{"capabilities": {},
    "model_info": {{"llama.context_length": 131072}}}})",
                                               capabilities));
  rig.server.describe("/api/ps", fmt::format(R"({{"models": [
    {{"name": "other:latest", "context_length": 99999}},
    {{"name": "m:latest", "context_length": {}}}]}})",
                                             window));
}

/// The most tokens in a request of a long run.
std::size_t largestRequest(Rig& rig, const std::string& result) {
  rig.server.repeat(12, call("tick"));
  std::size_t largest = 0;
  for (int step = 0; step < 12; ++step) {
    rig.step(result);
    largest = std::max(largest, rig.server.last().tokens());
    EXPECT_THAT(rig.server.last().text(), says("Find the zebra."));
  }
  return largest;
}

TEST(Probe, AModelThatLacksToolsIsConstrainedFromItsFirstRequest) {
  const std::vector<std::pair<std::string, std::string>> servers{
      {"/api/show", R"({"capabilities": ["completion"]})"},
      {"/props", R"({"chat_template_caps": {"supports_tools": false}})"}};
  for (const auto& [path, answer] : servers) {
    Rig rig({say(R"({"calls": [{"name": "tick", "arguments": {}}]})")});
    rig.server.describe(path, answer);
    const Reply reply = rig.step();
    EXPECT_THAT(callsIn(reply), ElementsAre("tick {}")) << path;
    EXPECT_FALSE(rig.sent("tools")) << path;
    EXPECT_EQ(reply.adjustments.protocol, Protocol::constrained);
  }
}

TEST(Probe, DoesNotOverruleTheManifestsProtocol) {
  Rig rig({call("tick")});
  actAsOllama(rig, R"(["completion"])", 4096);
  rig.settings.tool_protocol = manifest::ToolProtocol::native;
  rig.step();
  EXPECT_TRUE(rig.sent("tools"));
}

TEST(Probe, AModelWithToolsGetsOneRequestForEachStepAndItsServerIsAskedOnce) {
  Rig rig({call("tick"), say("ok")});
  actAsOllama(rig, R"(["completion", "tools"])", 4096);
  const Model model(rig.settings);
  for (int step = 0; step < 2; ++step) model.complete(rig.transcript, rig.request, rig.session, {});
  EXPECT_TRUE(rig.sent("tools"));
  EXPECT_THAT(rig.server.probes(), ElementsAre("/api/show", "/api/generate", "/api/ps"));
}

TEST(Probe, AServerThatKnowsNoneOfTheQuestionsIsAskedOnce) {
  Rig rig({say("ok"), say("ok")});
  rig.server.describe("/props", "<html>");
  const Model model(rig.settings);
  for (int step = 0; step < 2; ++step) model.complete(rig.transcript, rig.request, rig.session, {});
  EXPECT_TRUE(rig.sent("tools"));
  EXPECT_THAT(rig.server.probes(), ElementsAre("/api/show", "/props", "/v1/models"));
}

TEST(Probe, RunsThatStartTogetherShareOneRound) {
  constexpr std::size_t runs = 16;
  Rig rig;
  actAsOllama(rig, R"(["completion"])", 4096);
  const Endpoint endpoint(rig.settings, {});
  std::latch ready(runs);
  runTogether(runs, [&](std::size_t /*index*/) {
    ready.arrive_and_wait();
    EXPECT_TRUE(endpoint.capabilities({}).lacks_tools);
  });
  EXPECT_THAT(rig.server.probes(), ElementsAre("/api/show", "/api/generate", "/api/ps"));
}

TEST(Probe, KeepsWithinTheWindowInForce) {
  const std::string result(2000, 'x');
  Rig ollama;
  actAsOllama(ollama, R"(["tools"])", 2000);
  ollama.settings.context_tokens = 100'000;
  EXPECT_LT(largestRequest(ollama, result), 2000U);

  Rig llama_cpp;
  llama_cpp.server.describe("/props", R"({"default_generation_settings": {"n_ctx": 2000}})");
  EXPECT_LT(largestRequest(llama_cpp, result), 2000U);

  Rig vllm;
  vllm.server.describe("/v1/models", R"({"data": [{"id": "base", "max_model_len": 2000},
                                                  {"id": "m", "parent": "base"}]})");
  EXPECT_LT(largestRequest(vllm, result), 2000U);

  Rig unknown;
  EXPECT_GT(largestRequest(unknown, result), 2000U);
}

TEST(Probe, AnOllamaThatNamesNoWindowIsTakenToHaveTheSmallest) {
  Rig rig;
  rig.server.describe("/api/show", R"({"model_info": {}})");
  rig.server.describe("/api/ps", R"({"models": [{"name": "m"}]})");
  EXPECT_LT(largestRequest(rig, std::string(2000, 'x')), 2048U);
}

TEST(Probe, AllowsForDigitsWhereAnOverflowWouldNotBeReported) {
  Rig rig({call("tick"), say("ok")});
  actAsOllama(rig, R"(["tools"])", 2000);
  rig.step(std::string(3000, '7'));
  rig.step();
  EXPECT_THAT(rig.server.last().lastText(), Not(says(std::string(2000, '7'))));
}

TEST(Probe, ATaskThatOllamaWouldCutIsNotSent) {
  Rig rig;
  actAsOllama(rig, R"(["tools"])", 2000);
  rig.transcript.addUser(std::string(20'000, 'x'));
  EXPECT_THAT(rig.stepping(), test::failsWith(ErrorKind::model, "2000", "OLLAMA_CONTEXT_LENGTH"));
}

}  // namespace
}  // namespace mortise::model
