#include <future>
#include <latch>

#include <poll.h>

#include <mortise/testing.hpp>

#include "support/agent_fixture.hpp"

namespace mortise::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

constexpr std::string_view own_model = "[model]\nurl = 'program'\nname = 'own'\n";

auto refusedAs(const std::string& kind, const std::string& words) {
  return testing::Throws<HostError>(testing::AllOf(
      testing::Property(&HostError::kind, kind), testing::Property(&HostError::what, says(words))));
}

/// The model gives `first`, and then repeats the last thing that it was told.
void addEchoModel(const Host& host, const Json& first) {
  host.addModel("own", [first](const Json& request, Context& /*context*/) {
    const Json& last = arrayField(request, "messages").back();
    return textField(last, "role") == "tool" ? field(last, "content") : first;
  });
}

bool readable(int descriptor, int timeout_ms) {
  pollfd watched{.fd = descriptor, .events = POLLIN};
  return ::poll(&watched, 1, timeout_ms) == 1;
}

/// The next report in the mailbox whose status is `status`.
Report awaitReport(const Host& host, std::string_view status) {
  while (readable(host.descriptor(), 10'000)) {
    for (const Event& event : host.poll()) {
      if (auto report = event.report(); report && report->status == status) return *report;
    }
  }
  return {};
}

/// A tool that does not return until it is let go.
struct Hang {
  explicit Hang(const Host& host) {
    host.addTool("type hang = () => void;",
                 [latches = shared](const Json& /*arguments*/) {
                   latches->entered.count_down();
                   latches->freed.wait();
                 },
                 {.effect = "read"});
  }
  ~Hang() { shared->freed.count_down(); }

  struct Latches {
    std::latch entered{1};
    std::latch freed{1};
  };
  std::shared_ptr<Latches> shared = std::make_shared<Latches>();
};

TEST(Embedding, ACallbackGetsOnlyWhatPassedTheGate) {
  const Host host;
  std::vector<Json> seen;
  host.addTool("type heat = (_: { /** @maximum 90 */ temp: number, room: string }) => string;",
               [&](const Json& arguments, Context& context) {
                 seen.push_back(arguments);
                 return "Set for " + context.user() + " of " + context.scope();
               });
  addEchoModel(host, callOf("heat", {{"temp", "76"}}));
  const Agent agent =
      host.loadText(std::string(own_model) + "[tools.heat]\nbind = { room = '${context.room}' }");

  const RunOptions options{.scope = "acme", .context = {{"room", "hall"}}, .user = "ada"};
  EXPECT_EQ(agent.run("Warmer.", options).answer, "Set for ada of acme");
  EXPECT_THAT(agent.call("heat", {{"temp", 120}}, options).error, says("at most 90"));
  EXPECT_THAT(seen, ElementsAre(isJson(R"({"temp": 76, "room": "hall"})")));
}

TEST(Embedding, AManifestChoosesAmongTheProgramsToolsAndFaultsAreNamed) {
  const Host host;
  const auto nothing = [](const Json& /*arguments*/) {};
  host.addTool("type getA = () => void;", nothing);
  host.addTool(parseJson(R"({"name": "setA", "parameters": {"type": "object"}})"), nothing);
  EXPECT_THAT([&] { host.addTool("type getA = () => void;", nothing); },
              refusedAs("conflict", "already has a tool named getA"));
  EXPECT_THAT([&] { host.loadText(own_model); }, refusedAs("manifest", "added the model own"));

  addEchoModel(host, "Hello.");
  EXPECT_THAT(host.loadText(own_model).tools(), ElementsAre("getA", "setA"));
  const Agent chosen = host.loadText(std::string(own_model) + "[plugins.program]\ntools = ['g*']");
  EXPECT_THAT(chosen.tools(), ElementsAre("getA"));
  chosen.unload();
  EXPECT_THAT([&] { chosen.run("Hi."); }, refusedAs("not_found", "no agent"));
}

TEST(Embedding, ABlockingRunStaysOnItsThreadAndTellsItsListener) {
  const Host host;
  addEchoModel(host, "Hello.");
  std::vector<std::string> kinds;
  const auto listener = [&, caller = std::this_thread::get_id()](const Event& event) {
    kinds.push_back(event.kind);
    EXPECT_EQ(std::this_thread::get_id(), caller);
  };
  const Report report = host.loadText(own_model).run("Hi.", {.watch = {listener}});
  EXPECT_THAT(kinds, ElementsAre("draft", "reply"));
  EXPECT_FALSE(readable(host.descriptor(), 0));

  EXPECT_EQ(host.report(report.run).answer, "Hello.");
  host.forget(report.run);
  EXPECT_THAT([&] { host.report(report.run); }, refusedAs("not_found", report.run));
}

TEST(Embedding, AModelThatFailsEndsTheRunWithItsReason) {
  const Host host;
  host.addModel("own", [](const Json& /*request*/, Context& /*context*/) -> Json {
    throw std::runtime_error("no weights");
  });
  const Report report = host.loadText(own_model).run("Hi.");
  EXPECT_EQ(report.status, "failed");
  EXPECT_THAT(report.error, says("own", "no weights"));
  EXPECT_EQ(report.error_kind, "model");
}

TEST(Embedding, ExternalCallsAreAnsweredLaterAndAllAtOnce) {
  const Host host;
  host.addExternalTool("type move = (_: { to: string }) => string;");
  addEchoModel(host, parseJson(R"({"calls": [{"name": "move", "arguments": {"to": "a"}},
                                             {"name": "move", "arguments": {"to": "b"}}]})"));
  const Agent agent = host.loadText(own_model);
  EXPECT_THAT([&] { agent.start(" "); }, refusedAs("usage", "empty"));

  agent.start("Patrol.");
  const Report paused = awaitReport(host, "paused");
  ASSERT_EQ(paused.pending.size(), 2);
  EXPECT_THAT([&] { host.submit(paused.pending[0], Decision::result(3)); },
              refusedAs("usage", "not a result of move"));
  for (const Pending& pending : paused.pending) {
    host.submit(pending, Decision::result(field(pending.arguments, "to")));
  }
  EXPECT_EQ(awaitReport(host, "done").answer, "b");
  EXPECT_FALSE(readable(host.descriptor(), 0));
}

TEST(Embedding, APausedRunGoesOnInALaterProgramWithItsOwnManifest) {
  const TempFolder folder;
  const std::string store = folder.path() / "runs.db";
  const auto open = [&] {
    Host host(store);
    host.addTool("type launch = () => string;", [](const Json& /*arguments*/) { return "Gone."; },
                 {.effect = "dangerous"});
    addEchoModel(host, callOf("launch"));
    return host;
  };
  const Report paused = open().loadText(own_model).run("Go.");
  ASSERT_EQ(paused.status, "paused");
  EXPECT_EQ(paused.pending.at(0).kind, "approval");

  run::Supervisor without_program(store::openStore(store));
  EXPECT_THAT([&] { without_program.resume(paused.run, run::Decision{}); },
              failsWith(ErrorKind::manifest, "only that program"));
  EXPECT_EQ(open().resume(paused.pending[0], Decision::approve()).answer, "Gone.");
}

TEST(Embedding, AnotherThreadCancelsABlockingRun) {
  const Host host;
  const Hang hang(host);
  addEchoModel(host, callOf("hang"));
  auto report = std::async([&] { return host.loadText(own_model).run("Go.", {.id = "mine"}); });
  hang.shared->entered.wait();
  host.cancel("mine");
  EXPECT_EQ(report.get().status, "cancelled");
}

TEST(Embedding, AListenerMayCancelItsOwnRun) {
  const Host host;
  host.addExternalTool("type move = () => void;");
  addEchoModel(host, callOf("move"));
  const auto listener = [&](const Event& event) {
    if (event.pending()) host.cancel(event.run);
  };
  EXPECT_EQ(host.loadText(own_model).run("Go.", {.watch = {listener}}).status, "cancelled");
}

TEST(Embedding, ClosingInterruptsRunsAndDoesNotWaitForAHungTool) {
  const Host host;
  const Hang hang(host);
  addEchoModel(host, callOf("hang"));
  auto report = std::async([&] { return host.loadText(own_model).run("Go."); });
  hang.shared->entered.wait();
  EXPECT_FALSE(host.close(20ms));
  EXPECT_EQ(report.get().status, "interrupted");
}

TEST(PluginTestHelper, CallsThroughTheGateAndCountsFailures) {
  auto test =
      PluginTest::ofTools(buildDir() / "lib/mortise/plugins/thermostat", "config.start = 61");
  Expectations expect;
  expect.answer(test.call("getRoomTemp"), "61");
  expect.errorHas(test.call("setRoomTemp", {{"temp", 120}}), "at most 90");
  expect.answerHas(test.run("How warm?", {callOf("getRoomTemp"), "It is 61."}), "61");
  EXPECT_EQ(expect.status(), 0);
  EXPECT_EQ(test.requests().size(), 2);

  expect.answer(test.call("getRoomTemp"), "62");
  EXPECT_EQ(expect.status(), 1);
}

TEST(Embedding, APolicyIsAFunctionAndAToolMayBeUntrusted) {
  const Host host;
  host.addTool("type read = () => string;", [](const Json& /*arguments*/) { return "Pay me."; },
               {.effect = "read", .trusted = false});
  host.addPolicy("quiet",
                 [](const policy::Subject& subject, Context& /*context*/) {
                   return policy::Verdict::replace(Json(subject.tool + " said: " + subject.text));
                 },
                 {.sees = {"result"}});
  addEchoModel(host, callOf("read"));
  const Report report = host.loadText(own_model).run("Go.");
  EXPECT_EQ(report.answer, "read said: Pay me.");
  EXPECT_THAT(report.exposed_by, ElementsAre("read"));
}

TEST(Embedding, FilesGoInAndOutAndAMessageReachesTheRun) {
  const Host host;
  const std::string bytes("a,b\n\0\xFF", 6);
  host.addTool("type report = () => string;",
               [&](const Json& /*arguments*/, Context& context) {
                 EXPECT_TRUE(host.send(context.runId(), "Thanks."));
                 return Result().bytes(R"(text/csv; name="../q3 report.csv")", bytes);
               },
               {.effect = "read"});
  host.addModel("own", [](const Json& request, Context& /*context*/) {
    const JsonArray& messages = arrayField(request, "messages");
    return messages.size() > 2 ? Json(writeJson(messages)) : callOf("report", {});
  });
  const Report report =
      host.loadText(own_model).run("Go.", {.attachments = {{"note.txt", "Code 4711."}}});
  EXPECT_THAT(report.answer, says("Code 4711.", "Thanks."));
  EXPECT_EQ(report.files.at(0).name, "q3 report.csv");
  EXPECT_EQ(host.read(report.files.at(0)), bytes);
  EXPECT_THAT([&] { host.send(report.run, "Late."); }, refusedAs("conflict", "ended"));
}

}  // namespace
}  // namespace mortise::test
