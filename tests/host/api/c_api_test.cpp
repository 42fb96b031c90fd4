#include <csignal>

#include <mortise/helpers.h>
#include <mortise/host.hpp>
#include <mortise/text.hpp>

#include "support/agent_fixture.hpp"

namespace mortise::test {
namespace {

class CApi : public testing::Test {
 protected:
  CApi() { mortise_open({}, nullptr, &host); }
  void TearDown() override {
    mortise_close(host, 10'000);
    mortise_free_string(&said);
  }

  mortise_status ask(const char* operation, const char* json,
                     const mortise_callback* callback = nullptr) {
    mortise_free_string(&said);
    return mortise_request(host, mortise_text_of(operation), mortise_text_of(json), callback,
                           &said.sink);
  }

  mortise_host host = 0;
  mortise_string said = mortise_new_string();
  int releases = 0;
  const mortise_callback counted{
      .size = sizeof(mortise_callback),
      .data = &releases,
      .invoke = [](void* /*data*/, mortise_text /*operation*/, mortise_text /*json*/,
                   mortise_context* /*context*/,
                   mortise_sink* sink) { return mortise_answer(sink, MORTISE_PART_JSON, "7"); },
      .release = [](void* count) { ++*static_cast<int*>(count); }};
};

TEST_F(CApi, ExportsOnlyItsFourFunctions) {
  const Finished listed = runProgram(
      {"nm", "-D", "--defined-only", "--format=just-symbols", buildDir() / "lib/libmortise.so"});
  EXPECT_EQ(listed.out, "mortise_close\nmortise_descriptor\nmortise_open\nmortise_request\n");
}

TEST_F(CApi, SaysWhatIsWrongWithARequest) {
  EXPECT_EQ(ask("teleport", ""), MORTISE_UNSUPPORTED);
  EXPECT_THAT(said.text, says("no operation `teleport`"));
  EXPECT_EQ(ask("run", "{"), MORTISE_FAILED);
  EXPECT_THAT(said.text, says("not JSON"));
  EXPECT_EQ(ask("run", R"({"agent": "a", "inptu": "x"})"), MORTISE_FAILED);
  EXPECT_THAT(said.text, says("inptu", "did you mean input"));
  EXPECT_EQ(ask("run", R"({"agent": "a", "input": "x"})"), MORTISE_FAILED);
  EXPECT_THAT(said.text, says("no agent is loaded as a"));
  EXPECT_EQ(ask("forget", "{}"), MORTISE_FAILED);
  EXPECT_EQ(ask("resume", R"({"run": "r", "approve": true, "deny": "no"})"), MORTISE_FAILED);
  EXPECT_THAT(said.text, says("one decision"));
  EXPECT_EQ(ask("resume", R"({"run": "r", "id": "0.0"})"), MORTISE_FAILED);
  EXPECT_THAT(said.text, says("with `id`, give approve"));
}

TEST_F(CApi, ReleasesACallbackOnceWhateverHappens) {
  EXPECT_EQ(ask("tool", R"({"signature": "type f = (_: {\n a: strin }) => void;"})", &counted),
            MORTISE_FAILED);
  EXPECT_THAT(said.text, says("signature:2:5:"));
  EXPECT_EQ(ask("poll", "", &counted), MORTISE_FAILED);
  EXPECT_EQ(releases, 2);

  EXPECT_EQ(ask("tool", R"({"signature": "type f = () => integer;"})", &counted), MORTISE_OK);
  EXPECT_EQ(releases, 2);
  EXPECT_EQ(mortise_close(host, 10'000), MORTISE_OK);
  EXPECT_EQ(releases, 3);

  EXPECT_EQ(ask("tool", "{}", &counted), MORTISE_FAILED);
  EXPECT_THAT(said.text, says("closed"));
  EXPECT_EQ(releases, 4);
  EXPECT_EQ(mortise_descriptor(host), -1);
}

TEST_F(CApi, LeavesTheProcessAloneAndLogsOnlyToACallback) {
  const auto handlers = [] {
    std::vector<void (*)(int)> all;
    for (int number = 1; number < SIGRTMIN; ++number) {
      struct sigaction action{};
      sigaction(number, nullptr, &action);
      all.push_back(action.sa_handler);
    }
    return all;
  };
  const auto before = handlers();
  ModelServer server({call("grumble"), say("Done.")});
  const Host embedded;
  embedded.addTool("type grumble = () => void;", [](const Json& /*arguments*/, Context& context) {
    context.log(Severity::error, "Too cold.");
  });
  const Agent agent = embedded.loadText("model = { name = 'm', url = '" + server.url() + "' }");

  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  EXPECT_EQ(agent.run("Go.").answer, "Done.");
  EXPECT_EQ(testing::internal::GetCapturedStderr() + testing::internal::GetCapturedStdout(), "");
  EXPECT_EQ(handlers(), before);

  std::string logged;
  setHostLog([&](Severity /*severity*/, std::string_view text) { logged = text; });
  agent.call("grumble");
  setHostLog(nullptr);
  EXPECT_THAT(logged, says("Too cold."));
}

}  // namespace
}  // namespace mortise::test
