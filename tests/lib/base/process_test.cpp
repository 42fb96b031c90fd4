#include "base/system/process.hpp"

#include <csignal>
#include <fstream>
#include <thread>

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/wait.h>

#include "base/concurrency/threads.hpp"
#include "base/error.hpp"

namespace mortise {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

ProcessResult runScript(const std::string& script, std::size_t max_output = mebibyte) {
  return runProcess({.command = {"sh", "-c", script}}, max_output, Cancellation().within(20s));
}

bool endsSoon(pid_t pid) {
  const Cancellation patience = Cancellation().within(10s);
  do {
    std::string stat;
    std::getline(std::ifstream(fmt::format("/proc/{}/stat", pid)), stat);
    if (stat.empty() || stat.find(") Z") != std::string::npos) return true;
  } while (patience.sleep(5ms));
  return false;
}

TEST(Process, GivesOutputErrorsAndStatus) {
  const ProcessResult result = runScript("echo out; echo err >&2; exit 3");
  EXPECT_EQ(result.output, "out\n");
  EXPECT_EQ(result.errors, "err\n");
  EXPECT_EQ(describe(result.exit), "exited with status 3");
  EXPECT_THAT(describe(runScript("kill -SEGV $$").exit), HasSubstr("SIGSEGV"));
}

TEST(Process, InheritsNoVariableDescriptorOrBlockedSignal) {
  const Descriptor leaky(fcntl(STDERR_FILENO, F_DUPFD, 50));
  EXPECT_EQ(runScript("ls /proc/$$/fd; true").output, "0\n1\n2\n");
  EXPECT_EQ(runProcess({.command = {"env"}, .environment = {{"A", "b"}}}, 100, {}).output, "A=b\n");
  startThread([] {
    EXPECT_EQ(runProcess({.command = {"grep", "SigBlk", "/proc/self/status"}}, 100, {}).output,
              "SigBlk:\t0000000000000000\n");
  }).join();
}

TEST(Process, SaysWhyItCannotStart) {
  EXPECT_THAT([] { Process({.command = {"no-such-program"}}); },
              ThrowsMessage<Error>(HasSubstr("cannot start no-such-program")));
  const ProcessOptions with_nul{.command = {"echo", std::string("a\0b", 3)}};
  EXPECT_THAT([&] { Process{with_nul}; }, ThrowsMessage<Error>(HasSubstr("NUL")));
}

TEST(Process, TalksOnPipesAndASocketAndRaisesNoSigpipe) {
  Process child({.command = {"sh", "-c", "read a; read b <&3; echo $a$b >&3"},
                 .input = Joint::pipe,
                 .socket = true});
  EXPECT_TRUE(child.input().write("x\n", {}));
  EXPECT_TRUE(child.socket().write("y\n", {}));
  std::string reply;
  while (child.socket().read(reply, {})) continue;
  EXPECT_EQ(reply, "xy\n");
  EXPECT_TRUE(child.wait({})->ok());

  const auto before = std::signal(SIGPIPE, SIG_DFL);
  EXPECT_FALSE(child.input().write("late", {}));
  std::signal(SIGPIPE, before);
}

TEST(Process, WaitsEndOnCancellation) {
  Process child({.command = {"sleep", "60"}, .input = Joint::pipe, .output = Joint::pipe});
  EXPECT_FALSE(child.wait(Cancellation().within(10ms)));
  EXPECT_THROW(child.input().write(std::string(mebibyte, 'x'), Cancellation().within(10ms)), Error);

  std::stop_source stop;
  const std::jthread stopper([&] {
    std::this_thread::sleep_for(20ms);
    stop.request_stop();
  });
  std::string bytes;
  EXPECT_THROW(child.output().read(bytes, {stop.get_token()}), Error);
}

TEST(Process, EndlessOutputIsCutOff) {
  EXPECT_TRUE(runScript("yes", 1000).overflowed);
}

TEST(Process, WhatItLeavesRunningIsKilled) {
  EXPECT_TRUE(endsSoon(std::stoi(runScript("sleep 60 & echo $!").output)));
}

TEST(Process, ItsWholeGroupDiesWithTheHost) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const Descriptor from_host(ends[0]);
  const Descriptor to_test(ends[1]);
  const pid_t host = fork();
  if (host == 0) {
    Process child({.command = {"sh", "-c", "sleep 60 & echo $!; wait"}, .output = Joint::pipe});
    std::string line;
    child.output().read(line, {});
    Stream(Descriptor(ends[1])).write(line, {});
    raise(SIGKILL);
  }
  waitpid(host, nullptr, 0);
  std::string grandchild;
  Stream(Descriptor(dup(from_host.get()))).read(grandchild, Cancellation().within(1s));
  EXPECT_TRUE(endsSoon(std::stoi(grandchild)));
}

}  // namespace
}  // namespace mortise
