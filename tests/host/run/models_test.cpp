// What a run does about its models: fallbacks, and the images that they are shown.
#include "probe_run.hpp"

namespace mortise::test {
namespace {

class Fallback : public ProbeRun {
 protected:
  Fallback() {
    set("model.retries=0");
    set("model.fallback=spare");
    configure("[models.spare]\nname = 'spare'\nfallback = 'last'\n[models.last]\nname = 'last'");
  }

  std::vector<std::string> asked() const {
    std::vector<std::string> names(server.count());
    for (std::size_t number = 0; number < names.size(); ++number) {
      names[number] = textField(server.request(number).body, "model");
    }
    return names;
  }

  const ModelReply busy = refuse(503, "busy");
};

TEST_F(Fallback, TakesOverForTheRestOfTheRunEvenAfterAResume) {
  server.script({busy, busy, calls({tick})});
  pausedOn({wipe_disk});
  resultsAfter(Verdict::approve);
  EXPECT_THAT(asked(), ElementsAre("main", "spare", "last", "last", "last"));
  EXPECT_THAT(entries(report, "reply").front().at("gave_up"), isJson(R"(["", "spare"])"));
  EXPECT_EQ(report.usage.model_calls, 3);
}

TEST_F(Fallback, IsNotForALastingFaultAndMayFailToo) {
  server.script({refuse(401, "who?"), busy, busy, busy});
  EXPECT_EQ(run().error->kind, ErrorKind::model);
  EXPECT_EQ(run().error->kind, ErrorKind::outage);
  EXPECT_THAT(asked(), ElementsAre("main", "main", "spare", "last"));
}

TEST_F(Fallback, GetsTheHistoryInItsOwnApiWithoutTheOthersReasoning) {
  const HttpServer other([](const HttpRequest&, HttpResponder& out) {
    out.answerJson(R"({"content": [{"type": "text", "text": "ok"}]})");
  });
  set("models.spare.api=anthropic");
  set("models.spare.url=" + other.url("/v1"));
  server.script({rawBody(R"({"choices": [{"message": {"reasoning_content": "private",
                    "tool_calls": [{"id": "c", "function": {"name": "tick"}}]}}]})"),
                 busy});
  EXPECT_EQ(run().answer, "ok");
  const std::string body = other.requests().back().body;
  EXPECT_THAT(body, says(R"({"type":"tool_result","tool_use_id":"c","content":"1"})"));
  EXPECT_THAT(body, Not(says("private")));
}

TEST_F(ProbeRun, AToolsImageReachesTheModelEvenAfterAResume) {
  useFixture("services");
  set("limits.tools_offered=50");
  server.script({call("picture")});
  pausedOn({wipe_disk});
  EXPECT_THAT(resultsAfter(Verdict::approve).front(), says("image/png"));
  EXPECT_THAT(server.last().http.body, says("data:image/png;base64,iQA="));
}

}  // namespace
}  // namespace mortise::test
