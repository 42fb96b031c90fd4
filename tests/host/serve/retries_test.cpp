// Requests that arrive more than once.
#include "served.hpp"
#include "support/matchers.hpp"

namespace mortise::test {
namespace {

using testing::SizeIs;

class Retries : public Served {
 protected:
  Answer chat(int retry, std::string_view messages = R"({"role": "user", "content": "Pay."})") {
    return post("/v1/chat/completions",
                fmt::format(R"({{"model": "test", "messages": [{}]}})", messages),
                {{"x-stainless-retry-count", std::to_string(retry)}});
  }

  static Json messageOf(const Answer& answer) {
    return field(arrayField(answer.json, "choices").at(0), "message");
  }
};

TEST_F(Retries, ARetryJoinsTheLatestRunOfItsWordsEvenAfterARestart) {
  for (const char* answer : {"1", "2", "3", "4", "5"}) {
    server.script({say(answer)});
    EXPECT_EQ(field(messageOf(chat(0)), "content"), answer);
    serve();
    EXPECT_EQ(field(messageOf(chat(1)), "content"), answer);
  }
}

TEST_F(Retries, ARetryWhoseFirstTryNeverCameRunsOnce) {
  server.script({say("Paid.")});
  EXPECT_EQ(chat(1)["id"], chat(2)["id"]);
}

TEST_F(Retries, AnAnswerToAQuestionThatIsSentAgainStartsNoSecondRun) {
  set("strategy.ask_user=true");
  server.script({call("askUser", R"({"question": "Whom?"})"), call("append", R"({"line": "Ann"})"),
                 say("Paid.")});
  chat(0);
  const std::string_view answered = R"({"role": "user", "content": "Pay."},
      {"role": "assistant", "content": "Whom?"}, {"role": "user", "content": "Ann"})";
  for (const int retry : {0, 1})
    EXPECT_EQ(field(messageOf(chat(retry, answered)), "content"), "Paid.");
  EXPECT_THAT(ran(), SizeIs(1));
}

TEST_F(Retries, OnlyARunsFirstDecisionMayLackAnId) {
  server.script(
      {call("wipe", R"({"target": "disk"})"), call("wipe", R"({"target": "tape"})"), say("ok")});
  const std::string path = begin() + "/resume";
  EXPECT_EQ(post(path, R"({"approve": true})")["status"], "paused");
  EXPECT_THAT(post(path, R"({"approve": true})"), isError(409, "`id`"));
  EXPECT_THAT(ran(), SizeIs(1));
  EXPECT_EQ(post(path, R"({"approve": true, "id": "3.0"})")["status"], "done");
}

}  // namespace
}  // namespace mortise::test
