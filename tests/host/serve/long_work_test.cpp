#include <fmt/format.h>
#include <gmock/gmock.h>

#include <mortise/base64.hpp>

#include "served.hpp"

namespace mortise::test {
namespace {

using ServedWork = Served;

TEST_F(ServedWork, AMessageLetsAPausedRunGoOn) {
  server.script({call("wipe", R"({"target": "disk"})"), say("Left alone.")});
  const std::string path = begin();
  EXPECT_THAT(post(path + "/messages", R"({"text": " "})"), isError(400, "needs a text"));
  EXPECT_EQ(post(path + "/messages", R"({"text": "Leave it."})").status, 202);
  ASSERT_TRUE(reaches(path, "done"));
  EXPECT_THAT(ran(), testing::IsEmpty());
  EXPECT_THAT(post(path + "/messages", R"({"text": "Late."})"), isError(409, "ended"));
}

TEST_F(ServedWork, AMessageReachesARunThatAnotherProcessHas) {
  std::atomic<bool> released = false;
  server.script({heldUntil(released, call("append", R"({"line": "pay"})")), say("Stopped.")});
  const std::string path = begin(go_on_alone);
  ASSERT_TRUE(server.awaitRequests(1));
  spawn();
  EXPECT_EQ(post(path + "/messages", R"({"text": "Do not."})").status, 202);
  released = true;
  ASSERT_TRUE(reaches(path, "done"));
  EXPECT_THAT(ran(), testing::IsEmpty());
}

TEST_F(ServedWork, AFileIsADownloadAndGoesWithItsRun) {
  useFixture("services");
  set("plugins.services.tools=['picture']");
  server.script({call("picture"), say("Drawn.")});
  const Json report =
      field(post("/v1/chat/completions",
                 R"({"model": "test", "messages": [{"role": "user", "content": "Draw."}]})")
                .json,
            "mortise");
  const std::string link(textField(arrayField(report, "files").at(0), "url"));
  const Answer file = get(link);
  EXPECT_EQ(file.text, std::string("\x89\0", 2));
  EXPECT_EQ(net::findHeader(file.headers, "Content-Disposition"),
            "attachment; filename*=UTF-8''picture-f1.png");
  EXPECT_THAT(get(replaceAll(link, "/f1", "/r1")), isError(404, "no file"));
  ask("DELETE", "/v1/runs/" + toText(field(report, "run")), "");
  EXPECT_THAT(get(link), isError(404, "no run"));
}

TEST_F(ServedWork, AttachmentsArePartOfWhatAnIdempotencyKeyStandsFor) {
  const auto send = [&](std::string_view data) {
    return post(
        "/v1/runs",
        fmt::format(
            R"({{"agent": "test", "input": "Read.", "attachments": [{{"name": "a.txt", "data": "{}"}}]}})",
            data),
        {{"Idempotency-Key", "k"}});
  };
  EXPECT_THAT(send("not base64!"), isError(400, "attachments[0]"));
  server.script({say("Read.")});
  const std::string id = send(encodeBase64("4711"))["run"];
  EXPECT_THAT(server.last().text(), says("a.txt", "4711"));
  EXPECT_THAT(get("/v1/runs/" + id)["attachments"], says("a.txt"));
  EXPECT_EQ(send(encodeBase64("4711"))["run"], id);
  EXPECT_THAT(send(encodeBase64("4712")), isError(422, "another request"));
}

TEST_F(ServedWork, AChatsEarlierFileIsStillShownAndAnUnreadableOneEndsNoChat) {
  const auto message_with = [](std::string_view name, std::string_view bytes) {
    return fmt::format(
        R"({{"role": "user", "content": [{{"type": "file", "file": {{"filename": "{}", "file_data": "data:;base64,{}"}}}}]}})",
        name, encodeBase64(bytes));
  };
  const auto chat = [&](std::string_view messages) {
    return post("/v1/chat/completions",
                fmt::format(R"({{"model": "test", "messages": [{}]}})", messages));
  };
  const std::string broken = message_with("b.docx", std::string("PK\3\4\0\0", 6));
  EXPECT_THAT(chat(broken), isError(400, "cannot attach b.docx"));
  server.script({say("4711")});
  chat(
      broken + ',' + message_with("a.txt", "The code is 4711.") +
      R"(, {"role": "assistant", "content": "Got it."}, {"role": "user", "content": "The code?"})");
  EXPECT_THAT(server.last().text(), says("The code is 4711.", "cannot be read"));
}

}  // namespace
}  // namespace mortise::test
