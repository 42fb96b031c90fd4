// Reading questions, scoring answers, and the statistics.
#include <gmock/gmock.h>

#include "eval/reports/summary.hpp"
#include "support/files.hpp"

namespace mortise::eval {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<Question> questionsIn(const std::string& name, std::string_view bytes) {
  return readQuestions(test::TempFolder().write(name, bytes));
}

TEST(Questions, JsonLinesTakeAnswersCallsAndContext) {
  const auto questions = questionsIn("q.jsonl", R"({"question": "Sum?", "answer": 3, "calls": null}

{"id": 7, "question": "Add.", "calls": ["list", {"name": "add", "arguments": {"a": 1}}], "context": {"k": "v"}, "notes": []})");
  ASSERT_EQ(questions.size(), 2);
  EXPECT_THAT(questions[0].answers, ElementsAre("3"));
  EXPECT_FALSE(questions[0].calls);
  EXPECT_EQ(questions[1].id, "7");
  EXPECT_EQ(questions[1].place.line, 3);
  EXPECT_EQ(questions[1].calls->at(0).name, "list");
  EXPECT_EQ(writeJson(questions[1].calls->at(1).arguments), R"({"a":1})");
  EXPECT_EQ(questions[1].context.at("k"), "v");
}

TEST(Questions, ATableIsReadAsSpreadsheetsSaveIt) {
  for (const std::string_view bytes :
       {"question,answers\n\"Café,\nor tea?\",\"[\"\"café\"\", \"\"1\"\"]\"\n",
        "\xEF\xBB\xBFsep=;\r\nMy quiz;;\r\nQuestion;Answer;Answer 2\r\n\"Café,\r\nor "
        "tea?\";café;1\r\n;;",
        "question\tanswer\tanswer\n\"Caf\xE9,\nor tea?\"\tcaf\xE9\t1\n"}) {
    const auto questions = questionsIn("q.csv", bytes);
    ASSERT_EQ(questions.size(), 1) << bytes;
    EXPECT_EQ(questions[0].text, "Café,\nor tea?");
    EXPECT_THAT(questions[0].answers, ElementsAre("café", "1"));
  }
}

TEST(Questions, NumbersAreSpeltAsTheWholeFileSpellsThem) {
  const auto questions =
      questionsIn("q.csv", "question;answer\nA?;12,50\nB?;1.200\nC?;1 209,75 €\n");
  const auto is_right = [&](std::size_t at, std::string_view reply) {
    return answerMatches(questions.at(at), reply, Method::automatic);
  };
  for (const char* reply : {"12.5", "Das macht 12,50 Euro."})
    EXPECT_TRUE(is_right(0, reply)) << reply;
  for (const char* reply : {"50", "3,50", "1250"}) EXPECT_FALSE(is_right(0, reply)) << reply;
  for (const char* reply : {"1200", "1.200", "1,200"}) EXPECT_TRUE(is_right(1, reply)) << reply;
  EXPECT_FALSE(is_right(1, "1.2"));
  EXPECT_TRUE(is_right(2, "Es sind 1.209,75."));
  EXPECT_THAT([] { questionsIn("q.csv", "question;answer\nA?;1,200\n"); },
              testing::ThrowsMessage<Error>(
                  HasSubstr("q.csv:2:1: the answer 1,200 may mean 1200 or 1.200")));
}

TEST(Questions, AListAmongTheAnswersChangesNoOtherNumber) {
  const auto questions = questionsIn("q.csv", "question,answer\nA?,3.141\nB?,\"1,2\"\n");
  EXPECT_FALSE(answerMatches(questions[0], "3141", Method::automatic));
  EXPECT_TRUE(answerMatches(questions[0], "3.1410", Method::automatic));
  EXPECT_TRUE(answerMatches(questions[1], "1, 2", Method::automatic));
}

TEST(Questions, EachFaultHasItsLineAndItsCure) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "no column is named question"},
      {"question,answer\n", "no questions"},
      {"question,answer\n\"a\nb\",1\nOne, two?,2\n", "q:4:1: the row has 3 cells"},
      {"question,answer\na,\n", "q:2:1: there is nothing to score by"},
      {"id,question,answer\nx,a,1\nx,b,2\n", "q:3:1: the id x is also on line 2"},
      {"question,calls\na,[add\n", "q:2:1: this is not JSON"},
      {"{\"question\": \"a\", \"answer\": 1}\n{\"answer\": 1}", "q:2:1: question"},
      {std::string("PK\3\4\0\0\0\0", 8), "is not text"}};
  for (const auto& [bytes, fault] : cases) {
    EXPECT_THAT([&] { questionsIn("q", bytes); }, testing::ThrowsMessage<Error>(HasSubstr(fault)));
  }
}

TEST(Questions, ALargerSampleHoldsASmallerOne) {
  std::vector<Question> all(100);
  for (int number = 100; Question & question : all) question.id = std::to_string(number++);
  const auto small = sampleOf(all, 5);
  EXPECT_EQ(small.size(), 5);
  EXPECT_NE(small.back().id, all[4].id);
  EXPECT_TRUE(std::ranges::includes(sampleOf(all, 20), small, {}, &Question::id, &Question::id));
  EXPECT_EQ(sampleOf(all, 500).size(), 100);
}

TEST(Scoring, EachMethodAcceptsWhatItShould) {
  using enum Method;
  const std::vector<std::tuple<Method, std::string, std::string, bool>> cases{
      {exact, "The U.S. Navy", "**us navy.**", true},
      {exact, "Paris", "Not Lyon. So the answer is Paris", true},
      {exact, "Paris", "Paris [1].\n\n[1] Lyon (documents: a)", true},
      {exact, "Paris", "Paris or Lyon", false},
      {exact, "A", "the", false},
      {exact, "1.5 m", "15 m", false},
      {exact, "5", "-5", false},
      {exact, "北京", "北京。", true},
      {contains, "New Delhi", "It is in new Delhi, India.", true},
      {contains, "no", "I do not know", false},
      {contains, "Lyon", "Paris [1].\n\n[1] Lyon (documents: a)", false},
      {contains, "京", "首都是北京", true},
      {f1, "shopping mall", "a large shopping mall", true},
      {f1, "shopping mall", "It is a large mall near town", false},
      {number, "1200", "3 * 400 makes $1,200.00.", true},
      {number, "18", "The answer is 18, in 6 hours.", true},
      {number, "18", "18 less 2 is 16", false},
      {number, "-3", "It falls to −3.", true},
      {number, "3", "5-3", true},
      {number, "9780306406157", "9780306406158", false},
      {exact, "9007199254740993", "9007199254740992", false},
      {number, "0.75", "3/4", true},
      {number, "1.20E+03", "It is 1200.", true},
      {number, "3", "3eggs", true},
      {number, "0.5", "about .5", true},
      {number, "30", "还剩３０页", true},
      {number, "0", "none", false},
      {number, "18", "5/0", false},
      {pattern, R"(^\d{4}-\d\d$)", "2025-06\n", true},
      {pattern, R"(^\d{4}-\d\d$)", "06/2025", false},
      {automatic, "18", "She runs 18 miles.", true},
      {automatic, "Apollo 11", "Gemini 11", false}};
  for (const auto& [method, accepted, answer, right] : cases) {
    EXPECT_EQ(answerMatches({.answers = {"7777", accepted}}, answer, method), right)
        << nameOf(method) << ": " << answer;
  }
}

TEST(Scoring, F1CountsEnglishWordsAndChineseCharacters) {
  EXPECT_DOUBLE_EQ(f1Of({.answers = {"x", "the red fox"}}, "A red, red hen"), 0.4);
  EXPECT_DOUBLE_EQ(f1Of({.answers = {"北京大学"}}, "在北京。"), 4.0 / 7);
  EXPECT_EQ(f1Of({.answers = {"fox"}}, ""), 0);
  EXPECT_EQ(f1Of({.answers = {"76.0"}}, "76"), 1);
  EXPECT_EQ(f1Of({.answers = {"7.6E+01"}}, "76"), 1);
  EXPECT_EQ(f1Of({.answers = {"76.5"}}, "76"), 0);
}

TEST(Scoring, ExpectedCallsMayComeInAnyOrderAmongReads) {
  const MadeCall one{"set", parseJson(R"({"n": 1.0, "room": "Hall"})")};
  const MadeCall two{"set", parseJson(R"({"n": 2})")};
  const MadeCall look{"get", JsonObject(), true};
  const std::vector<ExpectedCall> expected{{"set", {}}, {"set", {{"n", 1}, {"room", "hall"}}}};
  const auto right = [&](const std::vector<MadeCall>& made) {
    return scoreCalls(expected, made, CallMatch::loose).right;
  };
  EXPECT_TRUE(right({one, look, two}));
  EXPECT_FALSE(right({one}));
  EXPECT_FALSE(right({two, two}));
  EXPECT_FALSE(right({one, two, two}));
  EXPECT_FALSE(scoreCalls({}, std::vector{look}, CallMatch::loose).right);
}

TEST(Statistics, TheyAgreeWithTheTextbook) {
  EXPECT_NEAR(confidenceInterval(8, 10).low, 0.4902, 1e-4);
  EXPECT_NEAR(confidenceInterval(8, 10).high, 0.9433, 1e-4);
  EXPECT_NEAR(confidenceInterval(0, 20).high, 0.1611, 1e-4);
  EXPECT_DOUBLE_EQ(chanceAllPass(3, 4, 2), 3.0 / 6);
  EXPECT_EQ(chanceAllPass(3, 4, 4), 0);
  EXPECT_NEAR(chanceOfSplit(9, 1), 22.0 / 1024, 1e-12);
  EXPECT_EQ(chanceOfSplit(0, 0), 1);
  EXPECT_NEAR(chanceOfSplit(5000, 5000), 1, 1e-6);
}

}  // namespace
}  // namespace mortise::eval
