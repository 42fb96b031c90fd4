// The built program, as a script sees it.
#include <csignal>

#include "support/agent_fixture.hpp"

namespace mortise::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;

class Commands : public AgentFixture {
 protected:
  Commands() { useProbe(); }

  std::string latestRun() { return supervisor.store().list({}, 1).at(0).id; }
};

TEST_F(Commands, OnlyTheAnswerGoesToStdout) {
  server.script(
      {reply({.text = "Let me see.", .calls = {{"print", R"({"text": "noise"})"}}}), say("3")});
  const Finished finished = mortise({"run", "AGENT", "-"}, "From\r\nstdin.\r\n");
  EXPECT_EQ(finished.status, 0);
  EXPECT_EQ(finished.out, "3\n");
  EXPECT_EQ(finished.err, "noise\n");
  EXPECT_EQ(server.request(0).lastText(), "From\nstdin.");
}

TEST_F(Commands, AStreamedAnswerIsNotPrintedAgainWhereBothStreamsGoToOnePlace) {
  const std::string agent =
      folder.write("plain.toml", "[model]\napi = 'scripted'\nreplies = [{ text = 'Three.' }]\n");
  const auto run = [&](const std::string& redirection) {
    return runProgram({"/bin/sh", "-c", R"("$0" run "$1" Go. -v --store memory )" + redirection,
                       buildDir() / "bin/mortise", agent});
  };
  const Finished apart = run("");
  EXPECT_EQ(apart.out, "Three.\n");
  EXPECT_THAT(apart.err, says("Three."));
  EXPECT_THAT(run("2>&1").out, testing::StartsWith("Three.\n["));
}

TEST_F(Commands, TheExitStatusSaysHowTheRunStands) {
  set("limits.corrections=0");
  server.script({refuse(400, "no"), call("wipe", R"({"target": "disk"})"), call("nothing")});
  for (const auto& [status, name] : {std::pair(1, "failed"), {3, "paused"}, {4, "limit"}}) {
    const Finished finished = mortise({"run", "AGENT", "Go.", "--json"});
    EXPECT_EQ(finished.status, status);
    EXPECT_EQ(finished.json().at("status"), name);
  }
}

TEST_F(Commands, AnOddEndIsExplained) {
  set("limits.corrections=0");
  server.script(
      {call("nothing"), reply({.text = "It", .finish = "content_filter"}), rawBody("", 301)});
  for (const char* words : {"1 reply of the model was refused", "content filter", "redirects"}) {
    EXPECT_THAT(mortise({"run", "AGENT", "Go."}).err, says(words));
  }
}

TEST_F(Commands, BadUsageIsStatusTwoWithTheCure) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{}, "Usage"},
      {{"rnu"}, "did you mean run"},
      {{"run", "AGENT"}, "mortise run --help"},
      {{"run", "missing.toml", "Go."}, "missing.toml"},
      {{"run", "AGENT", "Go.", "--context", "room"}, "KEY=VALUE"},
      {{"resume", "x", "--approve", "--deny", "no"}, "--approve"},
      {{"show", "nothing"}, "mortise runs"},
      {{"runs", "--status", "asleep"}, "paused"},
      {{"forget"}, "say what to forget"},
      {{"forget", "", "--scope", "a"}, "RUN is empty"},
      {{"forget", "--scope", "a", "--store", ""}, "--store is empty"},
      {{"call", "AGENT", ""}, "TOOL is empty"},
      {{"forget", "--older-than", "soon"}, "30d"}};
  for (const auto& [arguments, words] : cases) {
    const Finished finished = mortise(arguments);
    EXPECT_EQ(finished.status, 2) << words;
    EXPECT_THAT(finished.err, says(words));
    EXPECT_EQ(finished.out, "");
  }
  EXPECT_EQ(mortise({"show", "nothing", "--json"}).json().at("error").at("kind"), "not_found");
}

TEST_F(Commands, AYesOnAPipeIsNoApprovalAndThePrintedCommandResumes) {
  server.script({call("wipe", R"({"target": "disk"})"), say("Gone.")});
  const Finished paused = mortise({"run", "AGENT", "Go.", "--store", "it's here.db"}, "y\ny\n");
  EXPECT_EQ(paused.status, 3);
  EXPECT_THAT(ran(), IsEmpty());

  const auto start = paused.err.find("mortise resume");
  const std::string command = paused.err.substr(start, paused.err.find('\n', start) - start);
  EXPECT_EQ(runProgram({"sh", "-c", (buildDir() / "bin" / command).string()}, program).out,
            "Gone.\n");
}

TEST_F(Commands, ASignalStopsARunAndLeavesItResumable) {
  for (const int signal : {SIGINT, SIGTERM}) {
    server.script({silence(), say("Back.")});
    const std::size_t before = server.count();
    Program running = startMortise({"run", "AGENT", "Go."});
    ASSERT_TRUE(server.awaitRequests(before + 1));
    running.signal(signal);
    const Finished stopped = running.finish();
    EXPECT_EQ(stopped.status, 1);
    EXPECT_THAT(stopped.err, says("interrupted", "mortise resume " + latestRun()));
    EXPECT_EQ(mortise({"resume", latestRun()}).out, "Back.\n");
  }
}

TEST_F(Commands, CancelReachesARunInAnotherProcess) {
  server.script({silence()});
  Program running = startMortise({"run", "AGENT", "Go.", "--json"});
  ASSERT_TRUE(server.awaitRequests(1));
  EXPECT_EQ(mortise({"resume", latestRun()}).status, 2);
  EXPECT_EQ(mortise({"forget", latestRun()}).status, 2);
  EXPECT_EQ(mortise({"cancel", latestRun()}).status, 0);
  EXPECT_EQ(running.finish().json().at("status"), "cancelled");
}

TEST_F(Commands, RunsAreListedFilteredAndForgotten) {
  server.script({say("A."), say("B.")});
  mortise({"run", "AGENT", "Passport X998.", "--scope", "a"});
  mortise({"run", "AGENT", "Second.", "--scope", "b"});
  EXPECT_EQ(mortise({"runs", "--json"}).jsonLines().at(1).at("answer"), "A.");
  EXPECT_THAT(mortise({"runs", "--scope", "b"}).out, AllOf(says("Second."), Not(says("Passport"))));
  EXPECT_THAT(mortise({"runs", "--limit", "1"}).err, says("--limit"));

  EXPECT_EQ(mortise({"forget", "--older-than", "1h", "--json"}).json().at("runs"), 0);
  const Finished forgot = mortise({"forget", "--scope", "a", "--json"});
  EXPECT_EQ(forgot.json().at("runs"), 1);
  EXPECT_THAT(forgot.err, says("index", "remain"));
  for (const char* file : {"store.db", "store.db-wal"}) {
    EXPECT_EQ(readFile(folder.path() / file).find("X998"), std::string::npos);
  }
}

TEST_F(Commands, ShowTellsTheStoryAndSpellsOutControlCharacters) {
  server.script({call("add", R"({"a": "x", "b": 1})"), call("echo", R"({"text": "\u001b[2J"})"),
                 say("All done.")});
  mortise({"run", "AGENT", "Go."});
  const std::string story = mortise({"show", latestRun()}).out;
  EXPECT_THAT(story, says("> add", "integer", "< echo", "All done.", "1 correction", "tokens in"));
  EXPECT_THAT(story, Not(says("\x1b")));
  EXPECT_EQ(mortise({"show", latestRun(), "--json"}).json().at("entries").as_array().size(), 6);
}

TEST_F(Commands, CallUsesTheGateAndStoresNoRun) {
  EXPECT_EQ(mortise({"call", "AGENT", "tick"}).out, "1\n");
  const Finished refused = mortise({"call", "AGENT", "setTemp", R"({"temp": 120})"});
  const Finished unapproved = mortise({"call", "AGENT", "wipe", R"({"target": "disk"})"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, says("at most 90"));
  EXPECT_EQ(unapproved.status, 1);
  EXPECT_THAT(unapproved.err, says("approval"));
  EXPECT_THAT(ran(), ElementsAre("tick {}"));
  EXPECT_THAT(supervisor.store().list({}, 1), IsEmpty());
}

TEST_F(Commands, ACallThatMayHaveRunSaysSo) {
  const std::string slow = R"({"line": "x", "ms": 20000})";
  Program running = startMortise({"call", "AGENT", "append", slow});
  const Cancellation patience = Cancellation().within(std::chrono::seconds(10));
  while (ran().empty()) ASSERT_TRUE(patience.sleep(Duration(10)));
  running.signal(SIGTERM);
  EXPECT_THAT(running.finish().err, AllOf(says("may have taken effect"), Not(says("resume"))));

  const Finished late =
      mortise({"call", "AGENT", "append", slow, "--set", "tools.append.timeout=50ms"});
  EXPECT_EQ(late.status, 1);
  EXPECT_THAT(late.err, says("whether append took effect"));
}

TEST_F(Commands, ValidateJudgesEachLineByItself) {
  const auto verdicts =
      mortise({"validate"},
              R"({"signature": "type f = (_: {a: integer}) => any;", "arguments": {"a": "1"}}

not JSON
{"signature": "type f = (_: {a: intger}) => any;", "arguments": {}}
{"signature": "type f = (_: {a: integer}) => any;", "arguments": {"a": 1, "a": 2}}
{"schema": {"maximum": 100000000000000000000}, "arguments": 3})")
          .jsonLines();
  ASSERT_EQ(verdicts.size(), 5);
  EXPECT_THAT(writeJson(verdicts[0]), says(R"("valid":false)", "integer"));
  EXPECT_THAT(toText(verdicts[1].at("error")), says("not JSON"));
  EXPECT_THAT(toText(verdicts[2].at("error")), says("1:18", "integer"));
  EXPECT_THAT(writeJson(verdicts[3]), says(R"("valid":false)", "repeated"));
  EXPECT_EQ(verdicts[4].at("valid"), true);
}

TEST_F(Commands, AChatOnAPipeTakesALineATurn) {
  server.script({say("Hello, Ada."), say("Ada.")});
  EXPECT_EQ(mortise({"chat", "AGENT"}, "I am Ada.\n\nWho am I?").out, "Hello, Ada.\nAda.\n");
  EXPECT_THAT(server.last().roles(), ElementsAre("system", "user", "assistant", "user"));
}

TEST_F(Commands, Utf16OnStdinIsRefusedAndNotSentGarbled) {
  const Finished finished = mortise({"run", "AGENT", "-"}, std::string("\xFF\xFEH\0i\0", 6));
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, says("UTF-16", "iconv"));
  EXPECT_EQ(server.count(), 0);
}

TEST_F(Commands, ADatabasePasswordNeverNamesAFile) {
  const Finished finished = mortise({"runs", "--store", "host=db password=hunter2"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, AllOf(says("postgresql://"), Not(says("hunter2"))));
}

TEST_F(Commands, AClosedStdoutIsAnErrorAndNotASilentSuccess) {
  const Finished finished =
      runProgram({"sh", "-c", R"("$0" --version >&-)", buildDir() / "bin/mortise"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, says("cannot write to stdout"));
}

TEST_F(Commands, AMissingRunNamesTheStoreThatWasSearched) {
  for (const char* command : {"show", "resume", "replay", "cancel", "forget"}) {
    EXPECT_THAT(mortise({command, "abc", "--store", "other.db"}).err,
                says("no run abc in the store other.db", "--store"));
  }
}

}  // namespace
}  // namespace mortise::test
