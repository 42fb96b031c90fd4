#include <sys/socket.h>

#include "base/concurrency/threads.hpp"
#include "served.hpp"

namespace mortise::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;
using ServedRuns = Served;

std::vector<std::string> eventNames(const Answer& stream) {
  std::vector<std::string> names;
  for (const SentEvent& event : stream.events()) names.push_back(event.name + ' ' + event.id);
  return names;
}

TEST_F(ServedRuns, ARunIsAnsweredReadAndForgotten) {
  server.script({call("add", R"({"a": "x"})"), call("add", R"({"a": 1, "b": 2})"), say("Three.")});
  const std::string path = begin();
  const Answer shown = get(path);
  EXPECT_EQ(shown["answer"], "Three.");
  EXPECT_EQ(textField(field(arrayField(shown.json, "entries").at(1), "body"), "reason"),
            "invalid_arguments");
  EXPECT_FALSE(findField(get(path + "?entries=false").json, "entries"));
  EXPECT_EQ(ask("DELETE", path, "").status, 200);
  EXPECT_THAT(get(path), isError(404));
}

TEST_F(ServedRuns, AreListedByFilterAndByPage) {
  server.script({say("1"), say("2"), call("wipe", R"({"target": "disk"})")});
  const std::string first = post("/v1/runs", go)["run"];
  begin(R"({"agent": "test", "input": "Go.", "scope": "a b", "conversation": "c"})");
  begin();
  const auto count = [&](const std::string& query) {
    return arrayField(get("/v1/runs?" + query).json, "runs").size();
  };
  EXPECT_EQ(count("status=paused"), 1);
  EXPECT_EQ(count("scope=a+b&conversation=c"), 1);
  EXPECT_EQ(count("agent=other"), 0);
  const Answer last_page = get("/v1/runs?limit=2&cursor=" + get("/v1/runs?limit=2")["next"]);
  EXPECT_EQ(textField(arrayField(last_page.json, "runs").at(0), "run"), first);
  EXPECT_EQ(last_page["next"], "null");
  EXPECT_THAT(get("/v1/runs?staus=done"), isError(400, "did you mean status"));
}

TEST_F(ServedRuns, ABadRequestSaysWhatIsWrongAndStartsNothing) {
  set("agent.instructions=You serve ${context.shop}.");
  EXPECT_THAT(post("/v1/runs", "{"), isError(400, "not JSON"));
  EXPECT_THAT(post("/v1/runs", R"({"agent": "test", "inptu": "x"})"), isError(400, "mean input"));
  EXPECT_THAT(post("/v1/runs", R"({"agent": "tset", "input": "x"})"), isError(404, "mean test"));
  EXPECT_THAT(post("/v1/runs", go), isError(400, R"("context": {"shop")"));
  EXPECT_THAT(post("/v1/runs", R"({"agent": "test", "input": " ", "context": {"shop": "s"}})"),
              isError(400, "empty"));
  EXPECT_THAT(get("/v1/runs/%00"), isError(404));
  EXPECT_THAT(ask("PUT", "/v1/runs", "{}"), isError(405, "POST or GET"));
  EXPECT_THAT(supervisor.store().list({}, 1), IsEmpty());
}

TEST_F(ServedRuns, OneKeyStartsOneRunHoweverManyAskAtOnce) {
  server.script({say("Once."), say("For another scope.")});
  serve();
  const net::Headers key{{"Idempotency-Key", "k"}};
  runTogether(
      6, [&](std::size_t /*index*/) { EXPECT_EQ(post("/v1/runs", go, key)["answer"], "Once."); });
  EXPECT_THAT(post("/v1/runs", R"({"agent": "test", "input": "Stop."})", key), isError(422));
  EXPECT_EQ(post("/v1/runs", R"({"agent": "test", "input": "Go.", "scope": "b"})", key)["answer"],
            "For another scope.");
}

TEST_F(ServedRuns, DecisionsAboutNeighboursAllCountThoughTheyCross) {
  server.script({calls({{"wipe", R"({"target": "a"})"},
                        {"wipe", R"({"target": "b"})"},
                        {"wipe", R"({"target": "c"})"}}),
                 say("Done.")});
  const std::string path = begin();
  const std::string resume = path + "/resume";
  EXPECT_THAT(post(resume, R"({"approve": true})"), isError(400, "pick one with `id`"));
  EXPECT_THAT(post(resume, R"({"id": "1.0", "approve": true, "deny": "x"})"), isError(400, "both"));
  EXPECT_THAT(post(resume, R"({"id": "1.0", "approve": false})"), isError(400, "approve"));
  EXPECT_THAT(post(resume, R"({"id": "1.0", "edit": {"target": 1}})"), isError(400, "target"));
  EXPECT_EQ(post(resume, "{}")["status"], "paused");

  const std::vector<std::string> decisions{R"({"id": "1.0", "approve": true})",
                                           R"({"id": "1.1", "deny": "No."})",
                                           R"({"id": "1.2", "edit": {"target": "d"}})"};
  runTogether(3, [&](std::size_t index) { EXPECT_EQ(post(resume, decisions[index]).status, 200); });
  EXPECT_EQ(get(path)["status"], "done");
  EXPECT_THAT(ran(), ElementsAre(R"(wipe {"target":"a"})", R"(wipe {"target":"d"})"));
  EXPECT_THAT(post(resume, decisions[0]), isError(409));
}

TEST_F(ServedRuns, ARunningOneIsCancelledBeforeItIsForgotten) {
  server.script({silence()});
  const Answer started = post("/v1/runs", go_on_alone);
  EXPECT_EQ(started.status, 202);
  EXPECT_EQ(started["status"], "running");
  const std::string path = "/v1/runs/" + started["run"];
  ASSERT_TRUE(server.awaitRequests(1));
  EXPECT_THAT(ask("DELETE", path, ""), isError(409, "cancel"));
  EXPECT_EQ(post(path + "/cancel", "")["status"], "cancelled");
  EXPECT_THAT(post(path + "/cancel", ""), isError(409));
}

TEST_F(ServedRuns, EventsGoOnFromTheLastOneSeen) {
  server.script({call("add", R"({"a": 1, "b": 2})"), say("Three.")});
  const std::string events = begin() + "/events";
  EXPECT_THAT(eventNames(get(events)),
              ElementsAre("reply 1", "intent 2", "result 3", "reply 4", "report 4"));
  EXPECT_THAT(eventNames(get(events, {{"Last-Event-ID", "3"}})),
              ElementsAre("reply 4", "report 4"));
  EXPECT_THAT(get(events, {{"Last-Event-ID", "x"}}), isError(400));
}

TEST_F(ServedRuns, DraftsComeFromTheReplicaWithTheRunAndEntriesFromAny) {
  std::atomic<bool> released = false;
  server.script(
      {heldUntil(released, rawStream({textEvent("Th"), textEvent("ree."), endEvents()}))});
  const std::string path = begin(go_on_alone);
  const std::string request_text = "GET " + path + "/events HTTP/1.0\r\n\r\n";
  const Descriptor here = connect(request_text);
  spawn();
  const Descriptor elsewhere = connect(request_text);
  for (const Descriptor* socket : {&here, &elsewhere}) {
    char first = 0;
    ASSERT_EQ(read(socket->get(), &first, 1), 1);
  }
  released = true;

  std::string drafted;
  std::string names;
  for (const SentEvent& event : Answer{.text = readToEnd(here)}.events()) {
    if (flagField(event.data, "draft")) drafted += textField(field(event.data, "body"), "text");
    names += event.name + ' ';
  }
  EXPECT_TRUE(std::string_view("Three.").starts_with(drafted)) << drafted;
  EXPECT_THAT(names, testing::EndsWith("draft reply report "));
  EXPECT_THAT(eventNames({.text = readToEnd(elsewhere)}), ElementsAre("reply 1", "report 1"));
}

TEST_F(ServedRuns, AReaderThatReadsNothingHoldsNoRunUp) {
  std::atomic<bool> released = false;
  server.script({heldUntil(released, say(std::string(12 * mebibyte, 'x')))});
  const std::string path = begin(go_on_alone);
  const Descriptor idle = connect("GET " + path + "/events HTTP/1.1\r\n\r\n");
  released = true;
  EXPECT_TRUE(reaches(path + "?entries=false", "done"));
}

TEST_F(ServedRuns, PastTheLimitOfRunsInFlightItSaysToComeBack) {
  std::atomic<bool> released = false;
  settings.max_runs = 1;
  server.script({heldUntil(released, say("1")), say("2")});
  begin(go_on_alone);
  const Answer refused = post("/v1/runs", go);
  EXPECT_THAT(refused, isError(429, "--max-runs"));
  EXPECT_TRUE(net::findHeader(refused.headers, "Retry-After"));
  released = true;
  EXPECT_TRUE(eventually([&] { return post("/v1/runs", go).status == 200; }));
}

TEST_F(ServedRuns, AClientThatReadsSlowlyGetsAllOfALongAnswer) {
  settings.client_timeout = Duration(1000);
  server.script({say(std::string(12 * mebibyte, 'x'))});
  set("model.stream=false");
  const Descriptor socket = connect(fmt::format(
      "GET {}?entries=true HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n", begin()));
  std::string block(256 * kibibyte, '\0');
  std::size_t total = 0;
  for (ssize_t count = 0;
       (count = recv(socket.get(), block.data(), block.size(), MSG_WAITALL)) > 0;) {
    total += static_cast<std::size_t>(count);
    std::this_thread::sleep_for(Duration(20));
  }
  EXPECT_GT(total, 24 * mebibyte);
}

TEST_F(ServedRuns, LargeAndSlowRequestsAreRefused) {
  settings.max_body = kibibyte;
  settings.client_timeout = Duration(300);
  EXPECT_THAT(post("/v1/runs", std::string(4 * mebibyte, ' ')), isError(413, "--max-body"));
  EXPECT_THAT(get("/healthz", {{"Padding", std::string(40'000, 'x')}}), isError(413, "headers"));
  const std::string head = "POST /v1/runs HTTP/1.1\r\n";
  const std::string chunk = "800\r\n" + std::string(0x800, ' ') + "\r\n0\r\n\r\n";
  const auto answer_to = [&](const std::string& bytes) { return readToEnd(connect(bytes)); };
  EXPECT_THAT(answer_to(head + "Transfer-Encoding: chunked\r\n\r\n" + chunk), says(" 413 "));
  EXPECT_THAT(answer_to(head), says(" 408 "));
  EXPECT_THAT(answer_to(head + "Content-Length: 9\r\n\r\n{"), says(" 408 "));
  EXPECT_THAT(answer_to("hello\r\n\r\n"), says(" 400 ", "not sound HTTP"));
  EXPECT_EQ(answer_to(""), "");
}

TEST_F(ServedRuns, RequestsMayFollowEachOtherOnAConnection) {
  const std::string answers = readToEnd(
      connect("HEAD /v1/me HTTP/1.1\r\n\r\nGET /healthz HTTP/1.1\r\nConnection: close\r\n\r\n"));
  EXPECT_THAT(answers, says("\r\n\r\nHTTP/1.1 200", R"("status":"ok")"));
  EXPECT_THAT(answers, testing::Not(says("has_token")));
}

TEST_F(ServedRuns, AnAgentShowsItsToolsAndLimitsAndNoBoundValue) {
  configure(
      "[tools.setTemp]\nunless = '{ /** @maximum 78 */ temp: number }'\n"
      "[tools.wipe]\nbind = { target = 'secret-${context.disk}' }\n[limits]\nsteps = 7");
  const Answer agents = get("/v1/agents");
  const Json& shown = arrayField(agents.json, "agents").at(0);
  EXPECT_THAT(field(shown, "context"), isJson(R"(["disk"])"));
  EXPECT_EQ(integerField(field(shown, "limits"), "steps"), 7);
  std::vector<std::string_view> asking;
  for (const Json& tool : arrayField(shown, "tools")) {
    if (textField(tool, "approval") == "ask") asking.push_back(textField(tool, "name"));
  }
  EXPECT_THAT(asking, UnorderedElementsAre("setTemp", "wipe"));
  EXPECT_THAT(agents.text, testing::Not(says("secret")));
}

}  // namespace
}  // namespace mortise::test
