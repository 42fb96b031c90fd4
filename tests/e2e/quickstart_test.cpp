// scripts/quickstart, with the program that is already built. One local server stands in for
// Ollama and for Hugging Face, except in the last test.
#include <csignal>
#include <cstdlib>

#include <gmock/gmock.h>

#include "support/files.hpp"
#include "support/matchers.hpp"
#include "support/model_server.hpp"
#include "support/program.hpp"

namespace mortise::test {
namespace {

namespace fs = std::filesystem;
using testing::Not;

/// Says that it listens where the stand-in server does, and keeps what it is told to import.
constexpr std::string_view fake_ollama = R"(#!/usr/bin/env bash
case $1 in
  serve) echo $$ >"$HOME/pid" && echo "Listening on $STAND_IN" && exec sleep 300 ;;
  show) test -f "$HOME/$2" ;;
  create) cp "$(dirname "$4")/$2.gguf" "$HOME/$2" ;;
esac
)";

constexpr std::string_view weights = "abcdef";
constexpr std::string_view weights_checksum =
    R"("bef57ec7f53a6d40beb640a780a639c83bc29ac8a9816f1fc6c5c6dcd93c4721")";

class Quickstart : public testing::Test {
 public:
  Quickstart() {
    fs::permissions(folder.write("bin/ollama", fake_ollama), fs::perms::owner_all);
    for (const char* name : {"MORTISE_MODEL", "MORTISE_MODEL_URL", "MORTISE_MODEL_KEY",
                             "OPENAI_BASE_URL", "OPENAI_API_KEY"}) {
      environment[name] = "";
    }
    environment["MORTISE_PROGRAM"] = buildDir() / "bin/mortise";
    environment["OLLAMA_HOST"] = stand_in.url("/absent");
  }

  /// Keeps the script from every real program and server but Mortise.
  void isolate() {
    environment["PATH"] = fmt::format("{}/bin:{}", folder.path().string(), std::getenv("PATH"));
    environment["XDG_CACHE_HOME"] = folder.path();
    environment["STAND_IN"] = fmt::format("127.0.0.1:{}", stand_in.port());
    environment["HF_ENDPOINT"] = stand_in.url();
    environment["MORTISE_HF_MODELS"] = "owner/absent owner/repository/tiny.gguf";
  }

  Program start(std::vector<std::string> arguments = {}) const {
    arguments.insert(arguments.begin(), sourceDir() / "scripts/quickstart");
    return Program(arguments, {.folder = folder.path(), .environment = environment});
  }

  fs::path cached(const fs::path& name) const {
    return folder.path() / "mortise/quickstart" / name;
  }

  bool privateOllamaRuns() const { return ::kill(std::stoi(readFile(cached("pid"))), 0) == 0; }

  TempFolder folder;
  std::map<std::string, std::string> environment;
  HttpServer stand_in{
      [this](const HttpRequest& request, HttpResponder& responder) { serve(request, responder); }};

 private:
  static void serve(const HttpRequest& request, HttpResponder& responder) {
    if (request.target == "/api/version") {
      responder.answerJson("{}");
    } else if (request.target == "/api/tags") {
      responder.answerJson(R"({"models":[{"name":"embedder"},{"name":"large:cloud"},
                                         {"name":"talker"},{"name":"caller"}]})");
    } else if (request.target == "/api/show") {
      describeModel(parseJson(request.body), responder);
    } else if (request.target == "/v1/chat/completions") {
      const ModelRequest chat{.http = request, .body = parseJson(request.body)};
      say(fmt::format("I am {}.", textField(chat.body, "model")))(chat, responder);
    } else if (request.target == "/owner/repository/resolve/main/tiny.gguf") {
      sendHalfOfWeights(request, responder);
    } else if (request.target.starts_with("/owner/stalled/")) {
      responder.stall();
    } else {
      responder.answer(404, "");
    }
  }

  static void describeModel(const Json& body, HttpResponder& responder) {
    const std::string_view name = textField(body, "model");
    JsonArray capabilities{name == "embedder" ? "embedding" : "completion"};
    if (name != "talker") capabilities.emplace_back("tools");
    responder.answerJson(writeJson(JsonObject{{"capabilities", capabilities}}));
  }

  /// Breaks off in the middle, unless it is asked for the second half.
  static void sendHalfOfWeights(const HttpRequest& request, HttpResponder& responder) {
    if (request.header("Range") == "bytes=3-") {
      responder.answer(
          206, weights.substr(3),
          {{"Content-Range", "bytes 3-5/6"}, {"X-Linked-Etag", std::string(weights_checksum)}});
    } else {
      responder.raw(
          fmt::format("HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\n{}", weights.substr(0, 3)));
    }
  }
};

class IsolatedQuickstart : public Quickstart {
 public:
  IsolatedQuickstart() { isolate(); }
};

TEST_F(IsolatedQuickstart, RunsBothRequestsAtTheUsersEndpoint) {
  const ModelServer server({call("getRoomTemp"), call("setRoomTemp", R"({"temp": 68})"),
                            say("It is 68."), call("setRoomTemp", R"({"temp": 95})"),
                            call("setRoomTemp", R"({"temp": 90})"), say("It stops at 90.")});
  environment["MORTISE_MODEL_URL"] = server.url();
  environment["MORTISE_MODEL"] = "mine";
  environment["MORTISE_MODEL_KEY"] = "key-of-the-user";

  const Finished finished = start().finish();
  ASSERT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(finished.out, "It is 68.\nIt stops at 90.\n");
  EXPECT_THAT(finished.err, says("Model: mine", "set to 68", "at most 90"));
  EXPECT_THAT(finished.err, Not(says("set to 90")));
  EXPECT_THAT(finished.err, Not(says("key-of-the-user")));
  EXPECT_EQ(server.request(0).lastText(), "Set the bedroom to 68 degrees.");
  EXPECT_EQ(server.request(0).http.header("Authorization"), "Bearer key-of-the-user");
  EXPECT_THAT(stand_in.requests(), testing::IsEmpty());
}

TEST_F(IsolatedQuickstart, SendsOpenAisKeyOnlyToItsOwnUrl) {
  ModelServer server;
  server.repeat(4, say("No."));
  environment["MORTISE_MODEL"] = "mine";
  environment["OPENAI_API_KEY"] = "key-for-openai";

  environment["OPENAI_BASE_URL"] = server.url();
  EXPECT_EQ(start().finish().status, 0);
  EXPECT_EQ(server.last().http.header("Authorization"), "Bearer key-for-openai");

  environment["MORTISE_MODEL_URL"] = server.url();
  EXPECT_EQ(start().finish().status, 0);
  EXPECT_EQ(server.last().http.header("Authorization"), "");
}

TEST_F(IsolatedQuickstart, FailsRatherThanReplaceTheUsersEndpoint) {
  const ModelServer server({refuse(401, "Wrong key.")});
  environment["MORTISE_MODEL_URL"] = server.url();
  const Finished unnamed = start().finish();
  EXPECT_EQ(unnamed.status, 2);
  EXPECT_THAT(unnamed.err, says("set MORTISE_MODEL "));

  environment["MORTISE_MODEL"] = "mine";
  const Finished refused = start().finish();
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, says("Wrong key."));
  EXPECT_THAT(refused.err, Not(says("SCRIPTED")));
}

TEST_F(IsolatedQuickstart, GoesOnAfterALimitStopsTheModel) {
  ModelServer server;
  server.repeat(4, call("setRoomTemp", R"({"temp": 2})"));
  server.script({say("No.")});
  environment["MORTISE_MODEL_URL"] = server.url();
  environment["MORTISE_MODEL"] = "mine";

  const Finished finished = start().finish();
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.err, says("a limit stopped it"));
}

TEST_F(IsolatedQuickstart, PrefersALocalModelWithToolsInARunningOllama) {
  environment["OLLAMA_HOST"] = fmt::format(":{}", stand_in.port());
  EXPECT_THAT(start().finish().out, says("I am caller."));

  environment["MORTISE_MODEL"] = "talker";
  EXPECT_THAT(start().finish().out, says("I am talker."));
  EXPECT_FALSE(fs::exists(cached("")));
}

TEST_F(IsolatedQuickstart, FallsBackToAScriptThatShowsACorrection) {
  environment["MORTISE_HF_MODELS"] = "owner/absent";
  const Finished finished = start().finish();
  ASSERT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(finished.err, says("No chat model could be had", "SCRIPTED", "at most 90, got 760",
                                 "did you mean room?", "set to 76", "1 correction"));
  EXPECT_THAT(finished.out, testing::StartsWith("(Scripted)"));
  EXPECT_FALSE(privateOllamaRuns());
}

TEST_F(IsolatedQuickstart, GoesStraightToTheScriptIfAsked) {
  EXPECT_THAT(start({"--scripted"}).finish().out, testing::StartsWith("(Scripted)"));
  EXPECT_THAT(stand_in.requests(), testing::IsEmpty());
  EXPECT_EQ(start({"--scrpited"}).finish().status, 2);
}

TEST_F(IsolatedQuickstart, ResumesADownloadAndThenKeepsTheModel) {
  EXPECT_THAT(start().finish().out, says("(Scripted)"));
  EXPECT_FALSE(fs::exists(cached("tiny")));

  EXPECT_THAT(start().finish().out, says("I am tiny."));
  EXPECT_EQ(readFile(cached("tiny")), weights);

  const Finished again = start().finish();
  EXPECT_THAT(again.out, says("I am tiny."));
  EXPECT_THAT(again.err, Not(says("Downloading")));
  EXPECT_FALSE(privateOllamaRuns());
}

TEST_F(IsolatedQuickstart, DeletesADamagedDownload) {
  const fs::path part = folder.write(cached("downloads/tiny/tiny.gguf.part"), "xyz");
  EXPECT_THAT(start().finish().err, says("damaged", "SCRIPTED"));
  EXPECT_TRUE(fs::is_empty(part.parent_path()));
}

TEST_F(IsolatedQuickstart, StopsItsOllamaOnCtrlC) {
  environment["MORTISE_HF_MODELS"] = "owner/stalled";
  Program quickstart = start();
  ASSERT_TRUE(stand_in.awaitRequests(3));  // two look for an Ollama; the third is the download
  ASSERT_TRUE(privateOllamaRuns());

  ::kill(-quickstart.pid(), SIGINT);
  const Finished finished = quickstart.finish();
  EXPECT_EQ(finished.status, 130);
  EXPECT_THAT(finished.err, Not(says("SCRIPTED")));
  EXPECT_FALSE(privateOllamaRuns());
}

TEST_F(Quickstart, HasARealModelWorkTheThermostat) {
  if (std::getenv("MORTISE_TEST_REAL_MODEL") == nullptr) {
    GTEST_SKIP() << "set MORTISE_TEST_REAL_MODEL=1 to download Ollama and a model, and run them";
  }
  const Finished finished = start().finish();
  ASSERT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(finished.err, says(", in a private Ollama", "set to 68", "must be at most 90",
                                 "Stopped the private Ollama"));
  EXPECT_THAT(finished.err, Not(says("set to 90")));
  EXPECT_THAT(finished.out, says("68"));
  EXPECT_THAT(finished.out, Not(says("{")));
}

}  // namespace
}  // namespace mortise::test
