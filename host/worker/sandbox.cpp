#include "worker/sandbox.hpp"

#include <array>
#include <cerrno>
#include <filesystem>
#include <memory>

#include <fcntl.h>
#include <linux/landlock.h>
#include <pthread.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "base/error.hpp"
#include "base/system/descriptor.hpp"
#include "base/units.hpp"

namespace mortise::worker {
namespace {

using Access = std::uint64_t;

// Newer than some systems' headers.
constexpr Access refer_access = 1U << 13U;     // Landlock 2
constexpr Access truncate_access = 1U << 14U;  // Landlock 3

constexpr Access reading =
    LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
constexpr Access making_devices = LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK;
constexpr Access for_files = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE |
                             LANDLOCK_ACCESS_FS_WRITE_FILE | truncate_access;

/// The paths that programs must read in order to run at all. None holds a user's data.
constexpr auto system_paths = std::to_array<const char*>(
    {"/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/localtime", "/etc/hosts",
     "/etc/resolv.conf", "/etc/nsswitch.conf", "/etc/ssl/certs", "/etc/ssl/openssl.cnf",
     "/dev/urandom", "/dev/zero"});

[[noreturn]] void cannotEnforce(std::string_view keys, std::string_view means, int error) {
  throw Error(ErrorKind::manifest,
              "this system cannot enforce the sandbox's {}, which takes {} ({}); use one that can, "
              "or remove the limit",
              keys, means, describeErrno(error));
}

/// Counts private writable memory, and not address space, of which malloc reserves a lot unused.
void limitMemory(rlim_t bytes) {
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(bytes, limit.rlim_max);
  if (setrlimit(RLIMIT_DATA, &limit) != 0) cannotEnforce("`memory`", "setrlimit", errno);

  // Each call under way has a thread, whose whole stack counts towards the limit. So keep it small.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, mebibyte);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

/// A Landlock ruleset. Each kind of access that it handles is denied, except where `allow` grants
/// it.
class FileRules {
 public:
  explicit FileRules(bool limit_reading) {
    version_ = syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
    if (version_ < 1) fail();
    handled_ = refer_access - 1;  // every right of Landlock 1
    if (version_ >= 2) handled_ |= refer_access;
    if (coversTruncation()) handled_ |= truncate_access;
    if (!limit_reading) handled_ &= ~reading;
    const landlock_ruleset_attr attributes{.handled_access_fs = handled_};
    rules_ = Descriptor(
        static_cast<int>(syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0)));
    if (!rules_) fail();
  }

  bool coversTruncation() const { return version_ >= 3; }

  /// Grants `access` to `path` and all beneath it. A path that does not exist is skipped.
  void allow(const std::filesystem::path& path, Access access) const {
    const Descriptor place(open(path.c_str(), O_PATH | O_CLOEXEC));
    std::error_code ignored;
    access &= handled_ & (is_directory(path, ignored) ? ~making_devices : for_files);
    if (!place || access == 0) return;
    const landlock_path_beneath_attr rule{.allowed_access = access, .parent_fd = place.get()};
    if (syscall(SYS_landlock_add_rule, rules_.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0) {
      fail();
    }
  }

  void enforce() const {
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) fail();
    if (syscall(SYS_landlock_restrict_self, rules_.get(), 0) != 0) fail();
  }

 private:
  [[noreturn]] static void fail() {
    cannotEnforce("`read` and `write`", "Linux 5.13 or later with Landlock turned on", errno);
  }

  long version_ = 0;
  Access handled_ = 0;
  Descriptor rules_;
};

/// A seccomp filter, which allows every system call that it is not told to refuse.
class SyscallFilter {
 public:
  /// `keys` names the sandbox's settings that need the filter, for the error if it cannot be set
  /// up.
  explicit SyscallFilter(std::string_view keys) : keys_(keys) {
    check(filter_ ? 0 : -ENOMEM);
    // io_uring would open files and sockets without the system calls that a filter sees.
    refuse(SCMP_SYS(io_uring_setup), ENOSYS);
  }

  void refuse(int call, int error = EACCES) {
    check(seccomp_rule_add_array(filter_.get(), SCMP_ACT_ERRNO(error), call, 0, nullptr));
  }

  /// Refuses `call` when the bits of `mask` in its argument number `index` are `value`.
  void refuseWhen(int call, unsigned index, scmp_datum_t mask, scmp_datum_t value) {
    const scmp_arg_cmp condition{index, SCMP_CMP_MASKED_EQ, mask, value};
    check(seccomp_rule_add_array(filter_.get(), SCMP_ACT_ERRNO(EACCES), call, 1, &condition));
  }

  void enforce() const { check(seccomp_load(filter_.get())); }

 private:
  void check(int result) const {
    if (result < 0) cannotEnforce(keys_, "seccomp filters", -result);
  }

  std::string_view keys_;
  std::unique_ptr<void, decltype(&seccomp_release)> filter_{seccomp_init(SCMP_ACT_ALLOW),
                                                            &seccomp_release};
};

/// Before Linux 6.2, Landlock lets a file be emptied without being opened for writing.
void refuseTruncation() {
  SyscallFilter filter("`write`");
  filter.refuse(SCMP_SYS(truncate));
  // A filter cannot read openat2's flags, which are in a struct. ENOSYS makes callers use openat.
  filter.refuse(SCMP_SYS(openat2), ENOSYS);
  for (const int mode : {O_RDONLY, O_ACCMODE}) {
    filter.refuseWhen(SCMP_SYS(open), 1, O_ACCMODE | O_TRUNC, mode | O_TRUNC);
    filter.refuseWhen(SCMP_SYS(openat), 2, O_ACCMODE | O_TRUNC, mode | O_TRUNC);
  }
  filter.enforce();
}

void limitFiles(const Json& limits) {
  const FileRules rules(findField(limits, "read") != nullptr);
  for (const char* path : system_paths) rules.allow(path, reading);
  for (const std::string& path : textsField(limits, "own")) rules.allow(path, reading);
  for (const std::string& path : textsField(limits, "read")) rules.allow(path, reading);
  for (const std::string& path : textsField(limits, "write")) rules.allow(path, ~Access());
  rules.allow("/dev/null", ~Access());
  rules.enforce();
  if (!rules.coversTruncation()) refuseTruncation();
}

/// Refuses Unix sockets too, since a daemon behind one may reach the network for whoever asks.
void limitNetwork() {
  constexpr scmp_datum_t socket_type_mask = 0xF;
  SyscallFilter filter("`network`");
  filter.refuse(SCMP_SYS(socket));
  for (const int type : {SOCK_DGRAM, SOCK_RAW}) {  // such a pair can send to any address
    filter.refuseWhen(SCMP_SYS(socketpair), 1, socket_type_mask, type);
  }
  // These would let it use another process's sockets.
  for (const int call : {SCMP_SYS(ptrace), SCMP_SYS(process_vm_writev), SCMP_SYS(pidfd_getfd)}) {
    filter.refuse(call);
  }
  filter.enforce();
}

}  // namespace

void enterSandbox(const Json& limits) {
  if (findField(limits, "read") || findField(limits, "write")) limitFiles(limits);
  if (!flagField(limits, "network")) limitNetwork();
  if (const auto bytes = integerField(limits, "memory")) limitMemory(static_cast<rlim_t>(*bytes));
}

}  // namespace mortise::worker
