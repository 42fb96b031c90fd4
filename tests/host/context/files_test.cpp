#include "run/context/files.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <mortise/base64.hpp>

#include "../run/probe_run.hpp"
#include "run/later_turns.hpp"

namespace mortise::test {
namespace {

const std::string png_bytes("\x89PNG\r\n\x1a\n\0\0", 10);

class Files : public ProbeRun {
 protected:
  std::string contentsOf(const std::string& name) { return readFile(folder.path() / name); }
};

TEST_F(Files, ADocumentGoesAsItsTextAndAnImageByWhatItIs) {
  request.attachments = {{.name = "../mail.eml",
                          .contents = "Subject: Gate\r\nContent-Transfer-Encoding: base64\r\n\r\n" +
                                      encodeBase64("The code is 4711.")},
                         {.name = "photo.jpg", .media_type = "image/jpeg", .contents = png_bytes}};
  server.script({say("Seen.")});
  EXPECT_THAT(run("").exposed_by,
              ElementsAre("the attachment mail.eml", "the attachment photo.jpg"));
  EXPECT_THAT(server.last().http.body,
              says("The code is 4711.", "data:image/png;base64," + encodeBase64(png_bytes)));
}

TEST_F(Files, ALongOneHasAHandleThroughAPauseAndInLaterTurns) {
  set("model.context_tokens=8000");
  request.conversation = "c";
  request.attachments = {
      {.name = "log.txt", .contents = std::string(500'000, '.') + "needle 4711"}};
  EXPECT_THAT(pausedOn({append_pay}).pending.at(0).reason, says("the attachment log.txt"));
  EXPECT_THAT(server.last().text(), says("[truncated: result r1, 488"));
  const ModelReply read = call("readResult", R"({"id": "r1", "find": "needle"})");
  server.script({read});
  EXPECT_THAT(resultsAfter(Verdict::approve).back(), says("4711"));
  request.attachments.clear();
  EXPECT_THAT(resultsOf({read}).back(), says("4711"));
  EXPECT_THAT(report.exposed_by, ElementsAre("the attachment log.txt"));
}

TEST_F(Files, AnAgentWithNoToolsCanStillReadOn) {
  set("plugins.probe.tools=[]");
  request.attachments = {
      {.name = "log.txt", .contents = std::string(500'000, '.') + "needle 4711"}};
  EXPECT_THAT(resultsOf({call("readResult", R"({"id": "r1", "find": "needle"})")}).back(),
              says("4711"));
}

TEST_F(Files, OnlyWhatThePoliciesLeaveOfOneIsStored) {
  configure("[plugins.mask]");
  request.attachments = {{.name = "card.txt", .contents = "Card 4111 1111 1111 1111."}};
  resultsOf({});
  EXPECT_THAT(supervisor.store().blob(report.run, "a1").value(),
              testing::AllOf(says("Card"), Not(says("4111 1111"))));
}

TEST_F(Files, OneThatCannotBeTakenIsNamedAndNoRunStarts) {
  const auto starting = [&](const std::vector<run::Attachment>& attachments) {
    return [this, attachments] {
      request.attachments = attachments;
      run();
    };
  };
  EXPECT_THAT(starting({{.name = "a.docx", .contents = std::string("PK\3\4\0\0", 6)}}),
              failsWith(ErrorKind::usage, "cannot attach a.docx"));
  EXPECT_THAT(starting({{.name = "a.exe",
                         .contents = std::string("\x7f"
                                                 "ELF\2\1\1\0\0\0\0\0\3",
                                                 13)}}),
              failsWith(ErrorKind::usage, "cannot attach a.exe"));
  EXPECT_THAT(starting({{.name = "a.heic", .media_type = "image/heic", .contents = "x"}}),
              failsWith(ErrorKind::usage, "convert it"));
  EXPECT_THAT(starting(std::vector<run::Attachment>(21)),
              failsWith(ErrorKind::usage, "at most 20"));
  EXPECT_THAT(supervisor.store().list({}, 1), IsEmpty());
}

TEST_F(Files, AToolsBytesAreKeptThroughAPauseAndForgottenWithTheRun) {
  useFixture("services");
  set("plugins.services.tools=['picture']");
  server.script({call("picture")});
  EXPECT_THAT(pausedOn({wipe_disk}).files, SizeIs(1));
  server.script({call("picture")});
  resultsAfter(Verdict::deny);
  EXPECT_EQ(encodeText(report.files.at(1)),
            R"({"id":"f2","name":"picture-f2.png","media_type":"image/png","size":2})");
  EXPECT_EQ(run::readFileOfRun(supervisor.store(), report.run, "f1").bytes,
            std::string("\x89\0", 2));
  EXPECT_THAT([&] { run::readFileOfRun(supervisor.store(), report.run, "r1"); },
              failsWith(ErrorKind::not_found, "no file r1"));
  supervisor.forget({.id = report.run});
  EXPECT_EQ(supervisor.store().blob(report.run, "f1"), std::nullopt);
}

TEST_F(Files, SavingReplacesNoFileAndFollowsNoLink) {
  useFixture("services");
  set("plugins.services.tools=['picture']");
  folder.write("out/picture-f1.png", "mine");
  std::filesystem::create_symlink("../elsewhere", folder.path() / "out/picture-f1-2.png");
  server.script({call("picture"), say("ok")});
  const std::string id(
      textField(mortise({"run", "AGENT", "Go.", "--save", "out", "--json"}).json(), "run"));
  EXPECT_THAT(mortise({"show", id, "--save", "out"}).err, says("Saved out/picture-f1-3.png"));
  EXPECT_EQ(contentsOf("out/picture-f1.png"), "mine");
  EXPECT_EQ(contentsOf("out/picture-f1-3.png"), std::string("\x89\0", 2));
  EXPECT_FALSE(exists(folder.path() / "elsewhere"));
  EXPECT_THAT(mortise({"run", "AGENT", "Go.", "--save", "out/picture-f1.png"}).err,
              says("--save cannot write"));
}

TEST(FileNames, MeanNoOtherPlace) {
  const std::map<std::string, std::string> cases{
      {"../../etc/passwd", "passwd"},
      {"C:\\x\\a.txt", "a.txt"},
      {"..", "none"},
      {"a/", "none"},
      {".bashrc", "bashrc"},
      {"-rf", "rf"},
      {"a\r\nb\x1b.txt", "a__b_.txt"},
      {"Größe 表.csv", "Größe 表.csv"},
      {std::string(300, 'x') + ".pdf", std::string(196, 'x') + ".pdf"}};
  for (const auto& [given, plain] : cases) EXPECT_EQ(run::plainFileName(given, "none"), plain);
  EXPECT_EQ(run::plainMediaType("Text/CSV; name=a.csv"), "text/csv");
  EXPECT_EQ(run::plainMediaType("text/html\r\nSet-Cookie: a"), "application/octet-stream");
}

TEST_F(Files, AResumedTurnTakesNoHandleOfALaterOnesAttachment) {
  request.conversation = "c";
  const Report first = pausedOn({wipe_disk});
  request.attachments = {{.name = "a.txt", .contents = "Text."}};
  resultsOf({});
  report = run::currentReport(supervisor.store(), supervisor.find(first.run));
  resultsAfter(Verdict::approve);
  EXPECT_EQ(field(entries(first, "result").at(0), "handle"), 2);
}

TEST_F(Files, OneFitsBesideTheToolsInTheSmallestWindow) {
  configure(fmt::format("[models.small]\nurl = '{}'\nname = 'small'\ncontext_tokens = 2200",
                        server.url()));
  set("strategy.model=small");
  request.attachments = {{.name = "log.txt", .contents = std::string(500'000, '.')}};
  resultsOf({});
  EXPECT_LT(server.last().tokens(), 2200);
}

}  // namespace
}  // namespace mortise::test
