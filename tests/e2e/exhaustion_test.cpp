// A full disk, no free descriptors, too many connections, and streams that are closed or broken.
#include <fmt/format.h>

#include <mortise/text.hpp>

#include "shell.hpp"
#include "support/matchers.hpp"

namespace mortise::test {
namespace {

/// An agent that pays twice, with a tool that is not safe to repeat and that logs each payment.
class Exhaustion : public testing::Test {
 protected:
  Exhaustion() {
    folder.write("bank/plugin.toml", R"(plugin.name = "bank"
[[tool]]
effect = "write"
command = ["sh", "-c", 'printf %s "$1" >> ../payments', "sh", "${n}"]
signature = "/** Pay. */ type pay = (_: { n: integer }) => string;")");
    folder.write("a.toml", R"(plugins.bank.path = "bank"
tools.pay.approval = "allow"
model.api = "scripted"
model.replies = [
  { calls = [{ name = "pay", arguments.n = 1 }] },
  { calls = [{ name = "pay", arguments.n = 2 }] },
  { text = "Paid." },
])");
    folder.write("docs.toml", R"(plugins.documents.config.paths = ["docs"]
model = { api = "scripted", replies = [{ text = "ok" }] })");
    folder.write("docs/deep/lamp.txt", "The lamp burns oil.");
    folder.write("q.jsonl", R"({"question": "Pay.", "answer": "Paid."})");
  }

  Finished shell(const std::string& script) const { return runScript(folder, script); }
  std::string payments() const { return readFile(folder.path() / "payments"); }

  /// Starts a service as `$service`, on `$port`, and stops it after `script`, with its status.
  Finished whileServing(std::string_view prefix, std::string_view script) const {
    return shell(fmt::format(R"sh(
      exec 3< <(exec {} mortise serve a.toml --listen 127.0.0.1:0 --max-runs 1 -q)
      service=$!; read -r url <&3; port=${{url##*:}}
      pay() {{ curl -sS --noproxy '*' $url/v1/runs -d '{{"agent": "a", "input": "Pay."}}'; }}
      {}
      kill $service; wait $service)sh",
                             prefix, script));
  }

  TempFolder folder;
};

TEST_F(Exhaustion, AStdoutThatTakesNothingIsAnErrorOfEveryCommand) {
  const std::string ping = R"(yes '{"jsonrpc": "2.0", "id": 1, "method": "ping"}' | )";
  const std::vector<std::string> commands{
      "mortise run a.toml Pay.", "mortise index docs.toml", "mortise eval a.toml q.jsonl",
      "mortise serve a.toml --listen 127.0.0.1:0", ping + "mortise mcp a.toml"};
  for (const std::string& command : commands) {
    for (const std::string_view output : {"&-", "/dev/full", "&4"}) {
      const Finished finished =
          shell(fmt::format("exec 4> >(:); wait $!; {} >{}", command, output));
      EXPECT_EQ(finished.status, 1) << command << output;
      EXPECT_THAT(finished.err, says("cannot write to stdout")) << command << output;
    }
  }
  EXPECT_EQ(payments(), "12121212");  // three runs, and one evaluation that was taken up twice
}

TEST_F(Exhaustion, AnAnswerThatCouldNotBePrintedCanBeFetched) {
  const Finished paused = shell("mortise run a.toml Pay. --json --set tools.pay.approval=ask >&-");
  EXPECT_THAT(paused.err, says("status is paused", "mortise show "));
  const std::string id(trim(split(paused.err, ' ').back()));
  const Finished done = shell(fmt::format(
      "mortise resume {0} --approve 2>&-; mortise resume {0} --approve > /dev/full", id));
  EXPECT_THAT(done.err, says("status is done", "mortise show " + id));
  EXPECT_THAT(shell("mortise show " + id).out, says("Paid."));
  EXPECT_EQ(payments(), "12");
}

TEST_F(Exhaustion, AClosedStdinAndStderrHarmNothing) {
  EXPECT_EQ(shell("mortise run a.toml Pay. -v <&- 2>&-").out, "Paid.\n");
  EXPECT_THAT(shell("mortise runs").out, says("done"));
  EXPECT_EQ(shell("mortise run a.toml - <&-").status, 2);
}

TEST_F(Exhaustion, PipesThatDoNotBlockLoseNothing) {
  const Finished finished = shell(R"sh(
    { sleep 0.2; yes '{"schema": true, "arguments": 1}' | head -5000; } |
      { dd iflag=nonblock oflag=nonblock count=0 status=none; mortise validate; } |
      { sleep 0.5; wc -l; })sh");
  EXPECT_EQ(finished.out, "5000\n") << finished.err;
}

TEST_F(Exhaustion, WhereverTheDiskFillsARunGoesOnAndPaysOnce) {
  int resumed = 0;
  for (int kibibytes = 32;; kibibytes += 4) {
    const Finished full = shell(
        fmt::format("rm -f payments runs.db*; ulimit -f {}; mortise run a.toml Pay.", kibibytes));
    if (full.status == 0) break;
    ASSERT_EQ(full.status, 1);
    ASSERT_THAT(full.err, says("cannot use the store", "free some space"));
    if (full.err.find("mortise resume") == std::string::npos) {
      EXPECT_EQ(payments(), "");
      continue;
    }
    ++resumed;
    const std::string resume = "mortise resume " + std::string(trim(split(full.err, ' ').back()));
    const Finished finished = shell(fmt::format("{0} || {0} --result paid", resume));
    EXPECT_EQ(finished.out, "Paid.\n") << finished.err;
    EXPECT_EQ(payments(), "12") << kibibytes;
  }
  EXPECT_GT(resumed, 2);
}

TEST_F(Exhaustion, AReportThatDoesNotFitCostsNoSecondEvaluation) {
  const Finished full = shell("mortise eval a.toml q.jsonl --html /dev/full");
  EXPECT_EQ(full.status, 1);
  EXPECT_THAT(full.err, says("No space left"));
  EXPECT_EQ(shell("mortise eval a.toml q.jsonl --html report.html").status, 0);
  EXPECT_EQ(payments(), "12");
}

TEST_F(Exhaustion, AnIndexThatDoesNotFitIsFinishedLater) {
  const Finished full = shell(R"sh(seq -f 'Lamp %g.' 30000 > docs/many.txt
                                   ulimit -f 200; mortise index docs.toml)sh");
  EXPECT_EQ(full.status, 1);
  EXPECT_THAT(full.err, says("cannot use the index"));
  EXPECT_THAT(shell("mortise search docs.toml 30000").out, says("Lamp 30000."));
}

TEST_F(Exhaustion, AServiceWhoseDiskIsFullRefusesRunsAndRecovers) {
  const Finished finished = whileServing("", R"sh(
    prlimit --pid $service --fsize=1000:; pay
    prlimit --pid $service --fsize=unlimited:; pay)sh");
  EXPECT_THAT(finished.out, says("the store cannot be read or written", "Paid."));
  EXPECT_EQ(finished.status, 0);
  EXPECT_EQ(payments(), "12");
}

class Capped : public Exhaustion {
 protected:
  void SetUp() override {
    if (built_with_sanitizer) GTEST_SKIP() << "a sanitizer cannot work under these caps";
  }
};

TEST_F(Capped, WithFewDescriptorsNoDocumentLeavesTheIndex) {
  ASSERT_EQ(shell("mortise index docs.toml").status, 0);
  for (int most = 5;; ++most) {
    const Finished finished = shell(fmt::format("prlimit -n{} mortise index docs.toml", most));
    if (finished.status == 0) {
      EXPECT_THAT(finished.out, says("files: 1, changed: 0"));
      break;
    }
    ASSERT_THAT(finished.err, says("Too many open files"));
  }
}

TEST_F(Capped, WithFewDescriptorsAServiceStartsOrSaysWhyNot) {
  for (int most = 5;; ++most) {
    Program service({"prlimit", fmt::format("-n{}", most), buildDir() / "bin/mortise", "serve",
                     "a.toml", "--listen=127.0.0.1:0", "--store=runs.db"},
                    {.folder = folder.path()});
    if (service.awaitOutput("http://")) break;
    ASSERT_THAT(service.printed().err, says("Too many open files"));
    EXPECT_GT(service.finish().status, 0);
  }
}

TEST_F(Capped, IdleConnectionsCannotUseUpAServicesDescriptors) {
  const Finished finished = whileServing("prlimit -n64", R"sh(
    (for i in {1..100}; do exec {held}<> /dev/tcp/127.0.0.1/$port; done
     sleep 0.5; pay))sh");
  EXPECT_THAT(finished.out, says("Paid."));
  EXPECT_EQ(finished.status, 0);
}

TEST_F(Capped, AServiceThatRanOutOfThreadsStillDrains) {
  const Finished finished = whileServing("prlimit --data=268435456 --stack=8388608", R"sh(
    for i in {1..100}; do exec {held}<> /dev/tcp/127.0.0.1/$port; done
    head -1 <&$held)sh");
  EXPECT_THAT(finished.out, says(" 429 "));
  EXPECT_EQ(finished.status, 0) << finished.err;
}

TEST_F(Capped, TheRequestPastTheLastIsToldToComeBackAndHealthStillAnswers) {
  const Finished finished = whileServing("prlimit -n64", R"sh(
    (for i in {1..28}; do
       exec {held}<> /dev/tcp/127.0.0.1/$port
       printf 'POST /v1/runs HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n' >&$held
       read -r -u $held
     done
     exec {over}<> /dev/tcp/127.0.0.1/$port
     for part in 'POST /v1/runs HTTP/1.1\r\n' 'Content-Length: 2\r\n\r\n' '{}'; do
       printf "$part" >&$over; sleep 0.05
     done
     cat <&$over
     exec {health}<> /dev/tcp/127.0.0.1/$port
     printf 'GET /healthz HTTP/1.1\r\n\r\n' >&$health; head -1 <&$health)
    while pay | tee answer | grep -q busy; do sleep 0.1; done; cat answer)sh");
  EXPECT_THAT(finished.out, says(" 200 ", " 429 ", "Retry-After", "too many requests", "Paid."));
  EXPECT_EQ(payments(), "12");
}

TEST_F(Capped, RunningOutOfMemoryIsSaidInWords) {
  const Finished finished = shell("ulimit -d 100000; mortise eval a.toml /dev/zero");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, says("out of memory"));
}

}  // namespace
}  // namespace mortise::test
