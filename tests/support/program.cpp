#include "support/program.hpp"

#include <array>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include <mortise/text.hpp>

#include "base/system/file.hpp"

namespace mortise::test {
namespace {

/// How a child is set up: in a session of its own, with every signal as a shell would leave it.
struct Spawn {
  Spawn() {
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  }
  ~Spawn() {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  }
  Spawn(const Spawn&) = delete;
  Spawn& operator=(const Spawn&) = delete;

  /// Gives our end of a pipe to one of the child's streams.
  Descriptor pipeFor(int stream) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
      throw std::system_error(errno, std::generic_category());
    if (stream == STDIN_FILENO) std::swap(ends[0], ends[1]);
    posix_spawn_file_actions_adddup2(&actions, childs_ends.emplace_back(ends[1]).get(), stream);
    return Descriptor(ends[0]);
  }

  /// Gives our end of a terminal, which the child opens so that it is its controlling one.
  Descriptor terminal() {
    Descriptor ours(::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
    ::unlockpt(ours.get());
    const winsize size{.ws_row = 50, .ws_col = 200};
    ::ioctl(ours.get(), TIOCSWINSZ, &size);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, ::ptsname(ours.get()), O_RDWR, 0);
    posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDERR_FILENO);
    return ours;
  }

  posix_spawn_file_actions_t actions{};
  posix_spawnattr_t attributes{};
  std::vector<Descriptor> childs_ends;
};

std::vector<std::string> environmentWith(const std::map<std::string, std::string>& changes) {
  std::vector<std::string> variables;
  for (char** variable = environ; *variable; ++variable) {
    if (!changes.contains(std::string(split(*variable, '=').front())))
      variables.emplace_back(*variable);
  }
  for (const auto& [name, value] : changes) variables.emplace_back(name).append("=").append(value);
  return variables;
}

std::vector<char*> pointersTo(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

void readSome(Descriptor& from, std::string& into) {
  std::array<char, 65536> block{};
  const ssize_t count = ::read(from.get(), block.data(), block.size());
  if (count > 0) {
    into.append(block.data(), static_cast<std::size_t>(count));
  } else {
    from = {};
  }
}

}  // namespace

std::vector<Json> Finished::jsonLines() const {
  std::vector<Json> lines;
  for (const std::string_view line : split(out, '\n')) {
    if (!line.empty()) lines.push_back(parseJson(line));
  }
  return lines;
}

Program::Program(const std::vector<std::string>& command, const ProgramOptions& options) {
  std::signal(SIGPIPE, SIG_IGN);
  Spawn spawn;
  if (options.terminal) {
    out_ = spawn.terminal();
    in_ = Descriptor(::fcntl(out_.get(), F_DUPFD_CLOEXEC, 0));
  } else {
    in_ = spawn.pipeFor(STDIN_FILENO);
    out_ = spawn.pipeFor(STDOUT_FILENO);
    err_ = spawn.pipeFor(STDERR_FILENO);
  }
  if (!options.folder.empty()) {
    posix_spawn_file_actions_addchdir_np(&spawn.actions, options.folder.c_str());
  }
  std::vector<std::string> words = command;
  std::vector<std::string> variables = environmentWith(options.environment);
  const int error = ::posix_spawnp(&pid_, words.front().c_str(), &spawn.actions, &spawn.attributes,
                                   pointersTo(words).data(), pointersTo(variables).data());
  if (error != 0) throw std::system_error(error, std::generic_category(), words.front());
}

Program::~Program() {
  if (pid_ == 0) return;
  ::kill(-pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

void Program::type(std::string_view text) const {
  writeAll(in_.get(), text);
}

void Program::signal(int number) const {
  if (pid_ != 0) ::kill(pid_, number);
}

bool Program::awaitOutput(std::string_view text) {
  std::string_view nothing;
  while (finished_.out.find(text, awaited_) == std::string::npos) {
    if (!exchange(nothing, 10'000)) return false;
  }
  awaited_ = finished_.out.find(text, awaited_) + text.size();
  return true;
}

Finished Program::finish(std::string_view input) {
  do {
    if (input.empty()) in_ = {};
  } while (exchange(input, -1));
  int status = 0;
  ::waitpid(std::exchange(pid_, 0), &status, 0);
  finished_.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  return finished_;
}

/// Moves some bytes either way. Gives false at the end of the output, or if nothing came in time.
bool Program::exchange(std::string_view& input, int timeout_ms) {
  if (!out_ && !err_) return false;
  std::array<pollfd, 3> watched{{{.fd = input.empty() ? -1 : in_.get(), .events = POLLOUT},
                                 {.fd = out_.get(), .events = POLLIN},
                                 {.fd = err_.get(), .events = POLLIN}}};
  if (::poll(watched.data(), watched.size(), timeout_ms) == 0) return false;
  if (watched[0].revents != 0) {
    const std::string_view piece = input.substr(0, PIPE_BUF);
    input.remove_prefix(writeAll(in_.get(), piece) ? piece.size() : input.size());
  }
  if (watched[1].revents != 0) readSome(out_, finished_.out);
  if (watched[2].revents != 0) readSome(err_, finished_.err);
  return true;
}

Finished runProgram(const std::vector<std::string>& command, const ProgramOptions& options,
                    std::string_view input) {
  return Program(command, options).finish(input);
}

}  // namespace mortise::test
