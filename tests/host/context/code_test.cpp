#include <fmt/format.h>
#include <gmock/gmock.h>

#include <mortise/text.hpp>

#include "../run/probe_run.hpp"

namespace mortise::test {
namespace {

class Code : public ProbeRun {
 protected:
  Code() { set("strategy.name=code"); }

  static ScriptedCall programOf(std::string_view code) {
    return {"runCode", writeJson(JsonObject{{"code", code}})};
  }
  std::string outputOf(std::string_view code) {
    return resultsOf({calls({programOf(code)})}).back();
  }
};

TEST_F(Code, TheModelIsShownSignaturesAndOneToolAndOnlyTheOutput) {
  set("limits.tool_calls=1500");
  EXPECT_EQ(
      outputOf(
          R"(const sums = await Promise.all([...Array(1500).keys()].map(a => functions.add({a, b: 1})));
                        console.log("first", sums.slice(0, 2));
                        return {total: sums.reduce((x, y) => x + y)};)"),
      "first [1,2]\n{\"total\":1125750}");
  EXPECT_THAT(server.request(0).tools(), ElementsAre("runCode"));
  EXPECT_THAT(server.request(0).text(), says("namespace functions", "type add = ", "=> integer"));
  EXPECT_EQ(report.usage.tool_calls, 1500);
  EXPECT_EQ(supervisor.replay(report.run).status, Status::done);
}

TEST_F(Code, AProgramGetsWholeValues) {
  EXPECT_EQ(outputOf("return (await functions.repeat({text: 'é', times: 1e6})).length"), "1000000");
}

TEST_F(Code, ARefusalIsAnExceptionWithItsLineAndTheGatesWords) {
  EXPECT_THAT(outputOf("\nawait functions.setTemp({temp: 120})"), isError("line 2", "at most 90"));
  EXPECT_THAT(outputOf("await functions.ad({a: 1, b: 2})"), isError("Did you mean add"));
  EXPECT_THAT(outputOf("await functions.add(1, 2)"), isError("line 1", "takes one object"));
  EXPECT_THAT(outputOf("await functions.add({a: 0 / 0, b: 2})"), isError("a is NaN"));
  EXPECT_THAT(outputOf("await functions.runCode({code: '1'})"), isError("no such tool"));
  EXPECT_THAT(resultsOf({calls({one_and_two})}).back(), isError("directly", "runCode"));
  EXPECT_THAT(ran(), IsEmpty());
}

TEST_F(Code, FaultsAreToldPlainly) {
  set("strategy.cpu_seconds=1");
  const std::map<std::string, std::string> cases{
      {"let a = 1;\nlet b: number = 2;", "line 2: SyntaxError"},
      {"console.log('so far');\nnull.x", "so far"},
      {"throw {code: 7}", R"(it threw {"code":7})"},
      {"\n\nfor (;;) try { for (;;) {} } catch {}", "line 3: it needed more than 1 s"},
      {"for (;;) await 0;", "it needed more than"},
      {"/(a+)+$/.test('a'.repeat(60) + '!')", "more than 1 s"},

      {"const f = () => f(); f()", "too much recursion"},
      {"await new Promise(() => {})", "nothing will settle"},
      {"for (;;) console.log('x'.repeat(1e6))", "logged more than"},
      {"functions.fail({message: 'Nobody listens.'}); return 1", "Nobody listens."},
      {"for (;;) await functions.none().catch(() => {})", "calls were refused"},
      {"await import('fs')", "import"}};
  for (const auto& [code, words] : cases) EXPECT_THAT(outputOf(code), isError(words)) << code;
}

TEST_F(Code, AProgramCannotCatchTheEndOfItsMemory) {
  set("strategy.memory_mib=64");
  EXPECT_THAT(
      outputOf("const all = []; for (;;) try { all.push(new Array(1e6).fill(1)) } catch {}"),
      isError("64 MiB"));
}

TEST_F(Code, NothingIsShownAsWhatItIsNot) {
  EXPECT_EQ(outputOf("return [0 / 0, new Map([['a', 1]]), new Set([2]), 3n, '😀'[0]]"),
            R"(["NaN",{"a":1},[2],"3","�"])");
  EXPECT_THAT(outputOf("return [functions.tick()]"), says("not awaited"));
  EXPECT_THAT(outputOf("1 + 1"), says("`return`"));
  EXPECT_EQ(outputOf("return [typeof require, typeof fetch, typeof process, typeof send].join()"),
            "undefined,undefined,undefined,undefined");
}

TEST_F(Code, APauseRepeatsNothingAndKeepsTheClockAndTheDice) {
  pausedOn({programOf(
      R"(const line = [Math.random(), Math.random(), Date.now(), new Date().toISOString()].join();
                         await functions.append({line});
                         await functions.wipe({target: line});
                         return line;)")});
  const std::string line = resultsAfter(Verdict::approve).at(0);
  EXPECT_THAT(ran(), ElementsAre(says("append", line), says("wipe", line)));
  const auto parts = split(line, ',');
  EXPECT_NE(parts.at(0), parts.at(1));
  EXPECT_EQ(parts.at(2), toText(field(entries(report, "clock").at(0), "time")));
}

TEST_F(Code, AMendedProgramDoesNotRepeatTheWritesOfTheOneThatFailed) {
  const auto results =
      resultsOf({calls({programOf("await functions.append({line: 'pay'});\nnull.x")}),
                 calls({programOf("return await functions.append({line: 'pay'})")})});
  EXPECT_THAT(results, ElementsAre(isError("line 2", R"(append({"line":"pay"}) ran)"),
                                   says("not called again", "appended")));
  EXPECT_THAT(ran(), SizeIs(1));
}

TEST_F(Code, ProgramsOfOneReplyRunInOrder) {
  const auto results =
      resultsOf({calls({programOf("await functions.sleep({ms: 100}); return functions.tick()"),
                        programOf("return functions.tick()")})});
  EXPECT_THAT(results, ElementsAre("1", "2"));
}

TEST_F(Code, UntrustedWordsExposeTheProgramAndTheRun) {
  set("tools.echo.trusted=false");
  pausedOn({programOf("await functions.append({line: await functions.echo({text: 'hi'})})")});
  EXPECT_THAT(report.pending.at(0).reason, says("untrusted words from echo"));
  server.script({calls({programOf("await functions.echo({text: 'hi'}); return 'Done.'")})});
  EXPECT_THAT(pausedOn({programOf("await functions.append({line: 'pay'})")}).exposed_by,
              ElementsAre("echo"));
}

TEST_F(Code, WhatAProgramSpellsOutGroundsNothing) {
  set("tools.append.grounded=['line']");
  const auto results = resultsOf({calls({programOf("return 'acct-' + 9 * 11")}),
                                  calls({programOf("await functions.append({line: 'acct-99'})")})});
  EXPECT_THAT(results, ElementsAre("acct-99", isError("nobody gave you")));
}

TEST_F(Code, ItsCallsCountAgainstTheLimit) {
  set("limits.tool_calls=3");
  server.script({calls({programOf("for (;;) await functions.tick()")}), say("I got to 3.")});
  EXPECT_THAT(run(), hasStatus(Status::limit));
  EXPECT_THAT(ran(), SizeIs(3));
}

TEST_F(Code, ALaterTurnSeesTheProgramAndNotItsCalls) {
  request.conversation = "c";
  outputOf("for (let a = 0; a < 20; ++a) await functions.add({a, b: 1}); return 'twenty'");
  EXPECT_THAT(resultsOf({}), ElementsAre("twenty"));
}

TEST_F(Code, ACancelEndsAProgramThatComputes) {
  set("strategy.cpu_seconds=600");
  std::stop_source stop;
  controls.cancel = stop.get_token();
  controls.observer = [&](const run::Event& event) {
    if (event.as<journal::ClockReading>()) stop.request_stop();
  };
  server.script({calls({programOf("for (;;) {}")})});
  EXPECT_THAT(run(), hasStatus(Status::cancelled));
}

TEST_F(Code, AnEarlierWriteStandsForOneCallOnlyThroughAPause) {
  const std::string pay = "await functions.append({line: 'pay'});";
  server.script({calls({programOf(pay + "null.x")})});
  pausedOn({programOf(pay + "await functions.wipe({target: 'disk'});" + pay)});
  server.script({calls({programOf(pay)})});
  resultsAfter(Verdict::approve);
  EXPECT_THAT(ran(), ElementsAre(says("pay"), says("wipe"), says("pay"), says("pay")));
}

TEST_F(Code, ALoopMayMeetTheSameValueOften) {
  EXPECT_EQ(outputOf("let sum = 0; for (let row = 0; row < 8; ++row) sum += await "
                     "functions.add({a: 1, b: 1}); return sum"),
            "16");
}

TEST_F(Code, AfterManyWritesTheModelIsToldTheLastAndCanReadTheRest) {
  set("limits.tool_calls=100");
  const auto results = resultsOf(
      {calls({programOf(
           "for (let n = 0; n < 60; ++n) await functions.append({line: 'n' + n}); null.x")}),
       call("readResult", R"({"id": "r0"})")});
  EXPECT_THAT(results,
              ElementsAre(isError("earlier calls are in result r0", "n59"), says(R"("n0")")));
}

TEST_F(Code, AProgramCanComputeOverALargeAttachment) {
  request.attachments = {{.name = "log.txt", .contents = std::string(500'000, '.')}};
  EXPECT_EQ(outputOf("return (await functions.readResult({id: 'r1'})).length"), "500000");
}

}  // namespace
}  // namespace mortise::test
