// meter FILE COMMAND...: runs the command, and writes its CPU seconds and peak KiB to the file.
//
// The kernel counts what a process held before `exec` towards its peak, so the one that starts it
// must be small. A Python script is larger than the floor.
#include <cstdio>

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

double secondsIn(timeval time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

}  // namespace

int main(int count, char** arguments) {
  if (count < 3) {
    std::fputs("usage: meter FILE COMMAND...\n", stderr);
    return 2;
  }
  pid_t child = 0;
  if (posix_spawnp(&child, arguments[2], nullptr, nullptr, arguments + 2, environ) != 0) {
    std::fprintf(stderr, "cannot start %s\n", arguments[2]);
    return 1;
  }
  int status = 0;
  rusage usage{};
  if (wait4(child, &status, 0, &usage) != child) return 1;

  std::FILE* file = std::fopen(arguments[1], "we");
  if (!file) {
    std::perror(arguments[1]);
    return 1;
  }
  std::fprintf(file, "%f %ld\n", secondsIn(usage.ru_utime) + secondsIn(usage.ru_stime),
               usage.ru_maxrss);
  return std::fclose(file) == 0 && status == 0 ? 0 : 1;
}
