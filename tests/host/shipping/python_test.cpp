#include "base/concurrency/threads.hpp"
#include "support/agent_fixture.hpp"
#include "support/matchers.hpp"

namespace mortise::test {
namespace {

class PythonPlugin : public AgentFixture {
 protected:
  PythonPlugin() {
    folder.write("shop/plugin.toml",
                 "[plugin]\nname = 'shop'\npython = 'shop.py'\nconfig = '{ rate?: number }'");
    configure("[plugins.shop]\npath = 'shop'");
  }

  void write(const std::string& code) {
    folder.write("shop/shop.py", "import asyncio, os, time, mortise\n" + code);
  }
};

TEST_F(PythonPlugin, ItsFunctionsGetRealObjectsAndTheRun) {
  folder.write("shop/helper.py", "WORD = 'beside'");
  write(R"(
import dataclasses, decimal, uuid, helper
@dataclasses.dataclass
class Part:
    id: uuid.UUID
    parts: list["Part"]
@mortise.tool(effect="read", name="price")
def anything(part: Part, each: decimal.Decimal, context: mortise.Context) -> list[str]:
    context.progress(1)
    return [part.parts[0].id.hex[:4], str(each * context.config["rate"]), context.scope, helper.WORD]
@mortise.tool
def report() -> mortise.Attachment:
    return mortise.Attachment("a.csv", b"1,2", "text/csv")
)");
  set("plugins.shop.config.rate=3");
  request.scope = "acme";
  const std::string part =
      R"({"id": "00000000-0000-0000-0000-000000000000", "parts": [{"id": "ABCD0000-0000-0000-0000-000000000000", "parts": []}]})";
  EXPECT_EQ(resultOf("price", R"({"each": "0.10", "part": )" + part + '}'),
            R"(["abcd","0.30","acme","beside"])");
  EXPECT_THAT(errorOf("price", R"({"each": "ten", "part": {"id": "1", "parts": []}})"),
              says("was not run", "each", "part.id"));
  server.script({call("report"), say("Here.")});
  EXPECT_EQ(run().files.at(0).name, "a.csv");
  EXPECT_FALSE(exists(folder.path() / "shop/__pycache__"));
}

TEST_F(PythonPlugin, AFailureOrACrashCostsOneCall) {
  write(R"(
@mortise.tool(effect="read", timeout=1)
def fail(how: str) -> str:
    if how == "said": raise mortise.ToolError("Try later.")
    if how == "crash": os.abort()
    if how == "hang": time.sleep(60)
    return str(1 / len(how))
@mortise.tool
def pay() -> None:
    os._exit(1)
)");
  EXPECT_THAT(errorOf("fail", R"({"how": "said"})"), says("ran and failed: Try later."));
  EXPECT_THAT(errorOf("fail", R"({"how": ""})"), says("ZeroDivisionError"));
  EXPECT_THAT(errorOf("fail", R"({"how": "crash"})"), says("SIGABRT"));
  set("tools.fail.timeout=3s");
  EXPECT_THAT(errorOf("fail", R"({"how": "hang"})"), says("timed out"));
  set("tools.fail.timeout=1m");
  EXPECT_EQ(callTool("pay").pending.at(0).kind, run::PendingKind::unknown_outcome);
  EXPECT_EQ(resultOf("fail", R"({"how": "ok"})"), "0.5");
}

TEST_F(PythonPlugin, AsyncToolsOverlapAcrossRuns) {
  write(R"(
arrived, everyone = [], asyncio.Event()
@mortise.tool(timeout=20)
async def meet() -> int:
    arrived.append(1)
    if len(arrived) == 5: everyone.set()
    await everyone.wait()
    return len(arrived)
)");
  agent();
  runTogether(5, [&](std::size_t) { EXPECT_EQ(resultOf("meet"), "5"); });
}

TEST_F(PythonPlugin, AFaultInItsModuleIsReportedWithItsLine) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"import absent", "shop.py:2: ModuleNotFoundError"},
      {"def f(:", "SyntaxError"},
      {"def f() -> None: pass", "has no tool"},
      {"@mortise.tool(efect='read')\ndef f() -> None: pass", "no option `efect`"},
      {"@mortise.tool\ndef f(x: complex) -> None: pass",
       "f(x): <class 'complex'> has no JSON form"},
      {"@mortise.tool(name='a b')\ndef f() -> None: pass", "the function f: model APIs refuse"}};
  for (const auto& [code, words] : cases) {
    write(code);
    EXPECT_THAT(mortise({"check", "shop"}).err, says("plugin.toml:3", words));
  }
  set("plugins.shop.isolation=none");
  EXPECT_THAT(mortise({"check", "AGENT"}).err, says("always runs in a worker"));
}

TEST_F(PythonPlugin, ItRunsInItsOwnEnvironmentWithOnlyTheVariablesThatItIsGranted) {
  write(R"(
import sys
@mortise.tool
def where() -> list[str | None]:
    return [os.path.basename(sys.prefix), os.environ.get("GRANTED"), os.environ.get("MORTISE_STORE")]
)");
  ASSERT_EQ(runProgram({"python3", "-m", "venv", "--without-pip", "shop/.venv"}, program).status,
            0);
  set("plugins.shop.env.GRANTED=yes");
  EXPECT_THAT(mortise({"call", "AGENT", "where"}).json(), isJson(R"([".venv", "yes", null])"));
}

TEST_F(PythonPlugin, AnEditIsTakenUpUnlessItIsLocked) {
  const auto version = [&](const std::string& text) {
    write(
        "@mortise.tool(effect='read')\ndef get(die: bool = False) -> str:\n  if die: os.abort()\n  "
        "return '" +
        text + "'");
  };
  version("one");
  EXPECT_EQ(resultOf("get"), "one");
  version("second");
  const run::Report second = callTool("get");
  EXPECT_EQ(second.answer, "second");
  EXPECT_THAT(entries(second, "plugins"), testing::SizeIs(1));

  ASSERT_EQ(mortise({"lock", "AGENT"}).status, 0);
  restart();
  EXPECT_EQ(resultOf("get"), "second");
  version("unreviewed");
  EXPECT_EQ(resultOf("get"), "second");
  errorOf("get", R"({"die": true})");
  EXPECT_THAT(errorOf("get"), says("changed since they were locked", "mortise lock"));
}

}  // namespace
}  // namespace mortise::test
