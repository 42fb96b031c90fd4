#include "confinement.hpp"

#include <algorithm>
#include <cerrno>
#include <memory>
#include <system_error>

#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>

namespace mortise::code {
namespace {

void limit(int resource, rlim_t most) {
  rlimit bounds{};
  getrlimit(resource, &bounds);
  bounds.rlim_cur = bounds.rlim_max = std::min(most, bounds.rlim_max);
  if (setrlimit(resource, &bounds) != 0)
    throw std::system_error(errno, std::generic_category(), "setrlimit");
}

void checkSeccomp(int result) {
  if (result < 0) throw std::system_error(-result, std::generic_category(), "seccomp");
}

}  // namespace

void confine(std::uint64_t cpu_seconds, std::uint64_t memory_bytes) {
  limit(RLIMIT_CORE, 0);
  limit(RLIMIT_CPU, cpu_seconds);
  limit(RLIMIT_DATA, memory_bytes);

  const std::unique_ptr<void, decltype(&seccomp_release)> filter(
      seccomp_init(SCMP_ACT_ERRNO(EACCES)), &seccomp_release);
  checkSeccomp(filter ? 0 : -ENOMEM);
  checkSeccomp(seccomp_attr_set(filter.get(), SCMP_FLTATR_CTL_TSYNC, 1));
  for (const int call : {SCMP_SYS(read),
                         SCMP_SYS(write),
                         SCMP_SYS(writev),
                         SCMP_SYS(brk),
                         SCMP_SYS(mmap),
                         SCMP_SYS(mremap),
                         SCMP_SYS(munmap),
                         SCMP_SYS(mprotect),
                         SCMP_SYS(madvise),
                         SCMP_SYS(futex),
                         SCMP_SYS(sched_yield),
                         SCMP_SYS(clock_gettime),
                         SCMP_SYS(clock_nanosleep),
                         SCMP_SYS(gettimeofday),
                         SCMP_SYS(getrusage),
                         SCMP_SYS(getrandom),
                         SCMP_SYS(rt_sigaction),
                         SCMP_SYS(rt_sigprocmask),
                         SCMP_SYS(rt_sigreturn),
                         SCMP_SYS(restart_syscall),
                         SCMP_SYS(exit),
                         SCMP_SYS(exit_group)}) {
    checkSeccomp(seccomp_rule_add_array(filter.get(), SCMP_ACT_ALLOW, call, 0, nullptr));
  }
  // A thread that was started a moment ago may still have to set itself up.
  for (const int call : {SCMP_SYS(rseq), SCMP_SYS(set_robust_list), SCMP_SYS(gettid)}) {
    checkSeccomp(seccomp_rule_add_array(filter.get(), SCMP_ACT_ALLOW, call, 0, nullptr));
  }
  const scmp_arg_cmp names_thread{0, SCMP_CMP_EQ, PR_SET_NAME, 0};
  checkSeccomp(
      seccomp_rule_add_array(filter.get(), SCMP_ACT_ALLOW, SCMP_SYS(prctl), 1, &names_thread));
  checkSeccomp(seccomp_load(filter.get()));
}

}  // namespace mortise::code
