#include "base/system/process.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "base/system/file.hpp"

namespace mortise {
namespace {

constexpr std::size_t max_kept_errors = 8 * kibibyte;

using Ends = std::array<Descriptor, 2>;

/// With `as_socket`, both ends read and write. Otherwise the first reads.
Ends makeEnds(bool as_socket) {
  std::array<int, 2> ends{};
  const int result = as_socket ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data())
                               : pipe2(ends.data(), O_CLOEXEC);
  if (result != 0) throw Error(ErrorKind::usage, "cannot make a pipe: {}", describeErrno(errno));
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// Has the kernel send SIGKILL to `group` when either end of the pipe closes. The host holds both
/// ends, so the group dies however the host does. A parent-death signal would not do: it follows
/// the thread that started the child, and misses the child's own children.
void killOnClose(const Ends& lifeline, pid_t group) {
  for (const Descriptor& end : lifeline) {
    fcntl(end.get(), F_SETOWN, -group);
    fcntl(end.get(), F_SETSIG, SIGKILL);
    fcntl(end.get(), F_SETFL, O_ASYNC);
  }
}

std::vector<char*> pointersTo(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) {
    if (text.find('\0') != std::string::npos) {
      throw Error(ErrorKind::usage, "a program cannot be given text that holds a NUL character");
    }
    pointers.push_back(text.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

/// The arrangements for one posix_spawn, which unlike fork is safe in a program with threads.
class Spawner {
 public:
  Spawner() {
    posix_spawn_file_actions_init(&actions_);
    posix_spawnattr_init(&attributes_);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes_, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes_, &signals);
    posix_spawnattr_setflags(&attributes_,
                             POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID);
  }
  ~Spawner() {
    posix_spawnattr_destroy(&attributes_);
    posix_spawn_file_actions_destroy(&actions_);
  }
  Spawner(const Spawner&) = delete;
  Spawner& operator=(const Spawner&) = delete;

  /// Gives the child its next descriptor, counting from 0. Returns our end, if there is one.
  Stream join(Joint joint) {
    if (joint == Joint::pipe) return joinEnds(makeEnds(false));
    if (joint == Joint::host_stderr && fcntl(STDERR_FILENO, F_GETFD) >= 0) {
      grant(STDERR_FILENO);
    } else {
      posix_spawn_file_actions_addopen(&actions_, next_++, "/dev/null", O_RDWR, 0);
    }
    return {};
  }

  Stream joinEnds(Ends ends) {
    // The child gets ends[0]: a pipe's reading end for stdin, and otherwise its writing end.
    if (next_ != STDIN_FILENO) std::swap(ends[0], ends[1]);
    grant(ends[0].get());
    return Stream(std::move(ends[1]));
  }

  pid_t spawn(const std::filesystem::path& program, const ProcessOptions& options) {
    // Not all of the host's descriptors are close-on-exec: libcurl's are not, for one.
    posix_spawn_file_actions_addclosefrom_np(&actions_, next_);
    if (!options.folder.empty()) {
      posix_spawn_file_actions_addchdir_np(&actions_, options.folder.c_str());
    }
    std::vector<std::string> arguments = options.command;
    std::vector<std::string> variables;
    variables.reserve(options.environment.size());
    for (const auto& [name, value] : options.environment) {
      variables.push_back(fmt::format("{}={}", name, value));
    }
    pid_t pid = 0;
    const int error = posix_spawn(&pid, program.c_str(), &actions_, &attributes_,
                                  pointersTo(arguments).data(), pointersTo(variables).data());
    if (error == 0) return pid;
    throw Error(ErrorKind::usage, "cannot start {}: {}", program.string(), describeErrno(error));
  }

 private:
  /// The copy is numbered above the child's, so that setting up one does not overwrite another.
  void grant(int descriptor) {
    const Descriptor& copy =
        granted_.emplace_back(fcntl(descriptor, F_DUPFD_CLOEXEC, Process::socket_number + 1));
    if (!copy) throw Error(ErrorKind::usage, "cannot make a pipe: {}", describeErrno(errno));
    posix_spawn_file_actions_adddup2(&actions_, copy.get(), next_++);
  }

  posix_spawn_file_actions_t actions_{};
  posix_spawnattr_t attributes_{};
  std::vector<Descriptor> granted_;
  int next_ = 0;
};

/// A pidfd, which becomes readable when a process ends. Linux before 5.3 has none, so there `await`
/// returns every few milliseconds.
class ExitWatch {
 public:
  explicit ExitWatch(pid_t pid) : descriptor_(static_cast<int>(syscall(SYS_pidfd_open, pid, 0))) {}

  /// Waits until the process may have ended, or one of `others` is ready.
  void await(std::vector<pollfd>& others, const Cancellation& cancellation) const {
    others.push_back({.fd = descriptor_.get(), .events = POLLIN});
    awaitAny(others, descriptor_ ? cancellation : cancellation.within(Duration(5)));
    others.pop_back();
  }

 private:
  Descriptor descriptor_;
};

/// Appends what `stream` holds just now, up to a pipe's greatest size, and closes it at its end.
void drain(Stream& stream, std::string& bytes) {
  const std::size_t enough = bytes.size() + mebibyte;
  pollfd wanted{.fd = stream.descriptor(), .events = POLLIN};
  while (stream && bytes.size() < enough && poll(&wanted, 1, 0) != 0) {
    if (!stream.read(bytes, {})) stream.close();
  }
}

}  // namespace

Environment hostEnvironment() {
  Environment all;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos)
      all.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return all;
}

Environment plainEnvironment(Environment granted) {
  for (const char* name : {"PATH", "HOME", "USER", "LOGNAME", "TMPDIR", "TZ", "LANG", "LC_ALL"}) {
    if (const auto value = environmentVariable(name)) granted.emplace(name, *value);
  }
  return granted;
}

std::string describe(const Exit& exit) {
  if (exit.signal == 0) {
    return exit.status < 0 ? "ended" : fmt::format("exited with status {}", exit.status);
  }
  const char* name = sigabbrev_np(exit.signal);
  if (!name) return fmt::format("was killed by signal {}", exit.signal);
  return fmt::format("was killed by SIG{} ({})", name, sigdescr_np(exit.signal));
}

std::optional<std::filesystem::path> findProgram(const ProcessOptions& options) {
  if (options.command.empty()) return std::nullopt;
  const std::string& name = options.command.front();
  std::string folders = ".";
  if (name.find('/') == std::string::npos) {
    const auto own = options.environment.find("PATH");
    folders = own != options.environment.end()
                  ? own->second
                  : environmentVariable("PATH").value_or("/usr/local/bin:/usr/bin:/bin");
  }
  for (const std::string_view folder : split(folders, ':')) {
    if (folder.empty()) continue;
    std::error_code ignored;
    auto file = std::filesystem::absolute(options.folder / folder / name, ignored);
    if (std::filesystem::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0) {
      return file;
    }
  }
  return std::nullopt;
}

Process::Process(const ProcessOptions& options) : lifeline_(makeEnds(false)) {
  const auto program = findProgram(options);
  if (!program) {
    throw Error(ErrorKind::usage, "cannot start {}: there is no such program, or it may not be run",
                options.command.empty() ? "an empty command" : options.command.front());
  }
  Spawner spawner;
  input() = spawner.join(options.input);
  output() = spawner.join(options.output);
  errors() = spawner.join(options.errors);
  if (options.socket) socket() = spawner.joinEnds(makeEnds(true));
  pid_ = spawner.spawn(*program, options);
  killOnClose(lifeline_, pid_);
}

// The child is reaped only here, so until then its number cannot pass to another process.
Process::~Process() {
  signal(SIGKILL);
  while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) continue;
}

void Process::signal(int number) const {
  // If the program that embeds us has reaped the child, its pid may be another's by now, so nothing
  // is sent. Closing the lifeline then ends the group.
  if (const auto ended = exit(); !ended || ended->status >= 0) kill(-pid_, number);
}

std::optional<Exit> Process::exit() const {
  siginfo_t info{};
  if (waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) != 0) {
    return Exit{.status = -1};
  }
  if (info.si_pid == 0) return std::nullopt;
  return info.si_code == CLD_EXITED ? Exit{.status = info.si_status}
                                    : Exit{.signal = info.si_status};
}

std::optional<Exit> Process::wait(const Cancellation& cancellation) const {
  const ExitWatch watch(pid_);
  std::vector<pollfd> nothing_else;
  while (!exit() && !cancellation.requested()) watch.await(nothing_else, cancellation);
  return exit();
}

ProcessResult runProcess(ProcessOptions options, std::size_t max_output,
                         const Cancellation& cancellation, std::string_view input) {
  if (!input.empty()) options.input = Joint::pipe;
  options.output = Joint::pipe;
  options.errors = Joint::pipe;
  Process process(options);
  if (!input.empty()) process.input().write(input, cancellation);
  process.input().close();
  const ExitWatch watch(process.pid());
  ProcessResult result;
  for (;;) {
    // Wait for the process to exit, not for its pipes to close: its own children may hold them
    // open. The exit is checked before draining, so that its last output is read.
    const std::optional<Exit> exit = process.exit();
    drain(process.output(), result.output);
    drain(process.errors(), result.errors);
    result.errors.erase(0, result.errors.size() - std::min(result.errors.size(), max_kept_errors));
    result.overflowed = result.output.size() > max_output;
    if (exit || result.overflowed) {
      result.exit = exit.value_or(Exit{.signal = SIGKILL});
      return result;
    }
    cancellation.check();
    std::vector<pollfd> pipes{{.fd = process.output().descriptor(), .events = POLLIN},
                              {.fd = process.errors().descriptor(), .events = POLLIN}};
    watch.await(pipes, cancellation);
  }
}

}  // namespace mortise
