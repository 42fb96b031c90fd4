#include "model_rig.hpp"

namespace mortise::model {
namespace {

using test::call;
using test::refuse;
using test::say;
using test::says;
using testing::Not;

std::string page(int number, std::size_t bytes) {
  return "page" + std::to_string(number) + " " + std::string(bytes, 'x');
}

test::ModelReply tooLong() {
  return refuse(400, "This model's maximum context length is 10 tokens");
}

bool isTrimmed(const Reply& reply) {
  return reply.adjustments.trim.has_value();
}

TEST(Window, KeepsALongRunInsideAndItsStartStableBetweenTrims) {
  Rig rig;
  rig.settings.context_tokens = 4000;
  rig.server.repeat(80, call("tick"));
  int trims = 0;
  std::string before;
  for (int step = 0; step < 80; ++step) {
    const bool trimmed = isTrimmed(rig.step(page(step, 1000)));
    const test::ModelRequest& request = rig.server.last();
    EXPECT_LT(request.tokens(), 4000U);
    EXPECT_TRUE(trimmed || request.http.body.starts_with(before)) << step;
    before = request.http.body.substr(0, request.http.body.size() - 2);
    trims += trimmed ? 1 : 0;
  }
  EXPECT_THAT(trims, testing::AllOf(testing::Gt(0), testing::Lt(20)));
  EXPECT_THAT(rig.server.last().text(),
              says("Help the user.", "Find the zebra.", "removed", page(78, 1000)));
  EXPECT_THAT(rig.server.last().text(), Not(says("page0 ")));
}

TEST(Window, ShortensResultsThenDropsConversationThenSteps) {
  Rig rig({call("tick"), call("tick"), call("tick"), tooLong(), tooLong(), tooLong(), say("ok")});
  rig.request = {};
  rig.transcript = Transcript("Help the user.");
  rig.transcript.addUser("Earlier " + std::string(900, 'x'));
  rig.transcript.addAssistant("Quite.");
  rig.transcript.addTask("Find the zebra.");
  rig.step(page(0, 4000));
  rig.step(page(1, 300));
  rig.step(page(2, 10));
  rig.step();

  const auto text = [&](std::size_t number) { return rig.server.request(number).text(); };
  EXPECT_THAT(text(4),
              testing::AllOf(says("Earlier", "page0", "truncated"), Not(says(page(0, 4000)))));
  EXPECT_THAT(text(5),
              testing::AllOf(says("turns were removed", "page0", "page1"), Not(says("Quite"))));
  EXPECT_THAT(text(6), testing::AllOf(says("Find the zebra.", page(2, 10)), Not(says("page0"))));
  for (std::size_t number = 4; number <= 6; ++number) {
    EXPECT_LE(rig.server.request(number).tokens(), rig.server.request(number - 1).tokens() * 3 / 4);
  }
}

TEST(Window, RemembersWhatWasTooLong) {
  Rig rig({call("tick"), call("tick"), call("tick"), tooLong()});
  rig.server.repeat(6, call("tick"));
  for (int step = 0; step < 9; ++step) rig.step(page(step, 5000));
  for (std::size_t number = 4; number < 10; ++number) {
    EXPECT_LT(rig.server.request(number).tokens(), rig.server.request(3).tokens());
  }
}

TEST(Window, CutsTheLatestResultsOnlyAsALastResortAndThenFails) {
  Rig rig({call("tick"), tooLong(), say("ok")});
  rig.step(page(0, 9000));
  rig.step();
  EXPECT_THAT(rig.server.last().lastText(), says(page(0, 3000), "truncated"));

  Rig hopeless({tooLong()});
  EXPECT_THAT(hopeless.stepping(), test::failsWith(ErrorKind::model, "400",
                                                   "maximum context length", "shorten the task"));
}

TEST(Window, IsCorrectedByTheServersCount) {
  for (const bool dense : {false, true}) {
    Rig rig({call("tick"), test::reply({.calls = {{"tick"}}, .input_tokens = dense ? 3000 : 1100}),
             say("ok")});
    rig.settings.context_tokens = 4000;
    rig.step(page(0, 4000));
    rig.step(page(1, 2000));
    EXPECT_EQ(isTrimmed(rig.step()), dense);
  }
}

TEST(Window, AppliesTheRecordedTrimOnResumeEvenToAShorterTranscript) {
  Rig rig({call("tick"), call("tick"), call("tick"), tooLong(), call("tick")});
  rig.server.repeat(3, say("ok"));
  const Transcript start = rig.transcript;
  std::vector<Reply> journal(4);
  for (Reply& reply : journal) reply = rig.step(page(0, 5000));

  const auto resume = [&](std::span<const Reply> replies) {
    Transcript transcript = start;
    for (const Reply& reply : replies) {
      transcript.add(reply);
      transcript.addResult(reply.calls[0], {Content(page(0, 5000))});
    }
    Model(rig.settings).complete(transcript, rig.request, Session(), {});
    return rig.server.last().http.body;
  };
  Model(rig.settings).complete(rig.transcript, rig.request, Session(), {});
  const std::string unbroken = rig.server.last().http.body;
  EXPECT_THAT(unbroken, says("truncated"));
  EXPECT_EQ(resume(journal), unbroken);
  EXPECT_THAT(resume(std::span(journal).last(1)), says("Find the zebra.", page(0, 5000)));
}

}  // namespace
}  // namespace mortise::model
