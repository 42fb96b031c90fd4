// The built program, as a person at a terminal sees it.
#include "support/agent_fixture.hpp"

namespace mortise::test {
namespace {

using testing::ElementsAre;
using testing::Not;

class Terminal : public AgentFixture {
 protected:
  Terminal() { useProbe(); }

  /// Waits for a prompt and types. The pause lets the editor take the terminal over first.
  static void answer(Program& screen, std::string_view prompt, std::string_view keys) {
    ASSERT_TRUE(screen.awaitOutput(prompt)) << screen.printed().out;
    Cancellation().sleep(Duration(100));
    screen.type(keys);
  }
};

TEST_F(Terminal, TheRunIsShownAsItHappensAndTheAnswerOnlyOnce) {
  server.script({reply({.text = "Let me add.", .calls = {{"add", R"({"a": "x", "b": 2})"}}}),
                 call("add", R"({"a": 1, "b": 2})"), say("Three\x1b[2J.")});
  const std::string screen = startMortise({"run", "AGENT", "Go."}, true).finish().out;
  EXPECT_THAT(screen, says("Let me add.\r\n> add", "! Error: add was not run", "< add", ": 3\r\n",
                           "Three\\u001b[2J.", "3 replies, 1 call, 1 correction"));
  EXPECT_EQ(screen.find("Three"), screen.rfind("Three"));
}

TEST_F(Terminal, APersonSeesTheWholeCallAndDecidesInPlace) {
  const std::string long_target = std::string(400, 'x') + "END";
  server.script({calls({{"wipe", R"({"target": ")" + long_target + "\"}"},
                        {"wipe", R"({"target": "b"})"},
                        {"wipe", R"({"target": "c"})"}}),
                 say("Done.")});
  Program screen = startMortise({"run", "AGENT", "Go."}, true);
  ASSERT_TRUE(screen.awaitOutput(long_target));
  answer(screen, "[l]ater? ", "\n");
  answer(screen, "[l]ater? ", "y\n");
  answer(screen, "[l]ater? ", "no\n");
  answer(screen, "Reason", "太危险\n");
  answer(screen, "[l]ater? ", "e\n");
  answer(screen, "Arguments: ", "\x15{}\n");  // Ctrl-U clears the draft
  ASSERT_TRUE(screen.awaitOutput("are invalid"));
  answer(screen, "[l]ater? ", "e\n");
  answer(screen, "Arguments: ",
         "\x02\x02"
         "2\n");  // Ctrl-B moves back
  EXPECT_EQ(screen.finish().status, 0);
  EXPECT_THAT(ran(), ElementsAre(says("END"), R"(wipe {"target":"c2"})"));
  EXPECT_THAT(server.last().results().at(1), says("太危险"));
}

TEST_F(Terminal, InvisibleCharactersAreShownAndSurviveAnEdit) {
  const std::string target = R"("a\u200b\u007f\u0085\udb40\udc41")";
  server.script({call("wipe", R"({"target": )" + target + "}"), say("Done.")});
  Program screen = startMortise({"run", "AGENT", "Go."}, true);
  ASSERT_TRUE(screen.awaitOutput(target));
  answer(screen, "[l]ater? ", "e\n");
  answer(screen, "Arguments: ", "\n");
  EXPECT_EQ(screen.finish().status, 0);
  EXPECT_THAT(ran(), ElementsAre(says(writeJson(parseJson(target)))));
}

TEST_F(Terminal, CtrlCAtTheQuestionLeavesTheRunPaused) {
  server.script({call("wipe", R"({"target": "disk"})")});
  Program screen = startMortise({"run", "AGENT", "Go."}, true);
  answer(screen, "[l]ater? ", "\x03");
  const Finished finished = screen.finish();
  EXPECT_EQ(finished.status, 3);
  EXPECT_THAT(finished.out, says("--approve"));
}

TEST_F(Terminal, AChatRendersMarkdownAndHasCommands) {
  program.environment.emplace("NO_COLOR", "1");
  server.script({say("# Plan\nIt is **very** `hot_now`, a_b * 2.\n- see "
                     "[this](https://a.org)\n~~~\n```\n**x**\n~~~"),
                 say("Afresh.")});
  Program screen = startMortise({"chat", "AGENT"}, true);
  answer(screen, "you> ", "Old one.\n");
  for (const char* line : {"It is very hot_now, a_b * 2.", "- see this (https://a.org)", "**x**"}) {
    EXPECT_TRUE(screen.awaitOutput(line)) << line;
  }
  answer(screen, "you> ", "/help\n");
  answer(screen, "starts a conversation", "");
  answer(screen, "you> ", "/new\n");
  answer(screen, "new conversation", "");
  answer(screen, "you> ", "New one.\n");
  ASSERT_TRUE(screen.awaitOutput("Afresh."));
  EXPECT_THAT(server.last().text(), Not(says("Old one.")));
}

TEST_F(Terminal, AChatGoesOnAfterCtrlCAndRecallsEarlierInput) {
  server.script({silence(), say("Second."), say("Third.")});
  Program screen = startMortise({"chat", "AGENT", "--conversation", "c"}, true);
  answer(screen, "you> ", "Slow one.\n");
  ASSERT_TRUE(server.awaitRequests(1));
  screen.type("\x03");
  answer(screen, "you> ", "Discarded.\x03");
  answer(screen, "you> ", "Quick one.\n");
  answer(screen, "Second.", "");
  answer(screen, "you> ", "\x04");
  EXPECT_EQ(screen.finish().status, 0);

  Program later = startMortise({"chat", "AGENT", "--conversation", "c"}, true);
  answer(later, "you> ", "\x10\x10\n");  // Ctrl-P goes back a line
  ASSERT_TRUE(later.awaitOutput("Third."));
  EXPECT_EQ(server.last().lastText(), "Slow one.");
  EXPECT_THAT(server.last().text(), AllOf(says("Quick one."), Not(says("Discarded."))));
}

TEST_F(Terminal, APasteOfManyLinesIsOneTurn) {
  server.script({say("Read.")});
  Program screen = startMortise({"chat", "AGENT"}, true);
  answer(screen, "you> ", "See: \x1b[200~one\r\r\ttwo\r\nthree\r\x1b[201~End.\n");
  ASSERT_TRUE(screen.awaitOutput("Read."));
  EXPECT_EQ(server.last().lastText(), "See: one\n\n\ttwo\nthree\nEnd.");
}

TEST_F(Terminal, AChatTakesAFileAndALineThatIsTypedWhileItWorks) {
  folder.write("my bill.txt", "Pay 4711.");
  std::stop_source heard;
  const ModelReply held = [&](const ModelRequest& asked, HttpResponder& responder) {
    Cancellation{.token = heard.get_token()}.sleep(std::chrono::seconds(20));
    call("append", R"({"line": "pay"})")(asked, responder);
  };
  server.script({held, say("Not paid.")});
  Program screen = startMortise({"chat", "AGENT"}, true);
  answer(screen, "you> ", "/attach missing.txt\n");
  answer(screen, "cannot read missing.txt", "/attach 'my bill.txt'\n");
  answer(screen, "goes with your next message", "Pay this.\n");
  ASSERT_TRUE(server.awaitRequests(1));
  screen.type("No, wait.\n");
  ASSERT_TRUE(screen.awaitOutput("will read that"));
  heard.request_stop();
  ASSERT_TRUE(screen.awaitOutput("Not paid."));
  EXPECT_THAT(server.last().text(), says("Pay 4711.", "No, wait."));
  EXPECT_THAT(ran(), testing::IsEmpty());
}

}  // namespace
}  // namespace mortise::test
