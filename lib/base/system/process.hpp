// The one way to start a child process. There is no shell, and the program's signals are untouched.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "base/system/stream.hpp"

namespace mortise {

using Environment = std::map<std::string, std::string>;

/// `granted`, laid over the few of the host's variables that programs need and that hold no
/// secret: PATH, HOME, USER, LOGNAME, TMPDIR, TZ, LANG and LC_ALL.
Environment plainEnvironment(Environment granted = {});

/// All of them.
Environment hostEnvironment();

/// What one of a child's standard streams is joined to.
enum class Joint { nothing, pipe, host_stderr };

struct ProcessOptions {
  /// A program with no `/` is looked for in the PATH of `environment`, or else of the host. One
  /// with a `/` is relative to `folder`.
  std::vector<std::string> command;
  Environment environment;       ///< the child's whole environment: nothing is inherited
  std::filesystem::path folder;  ///< by default, the host's
  Joint input = Joint::nothing;
  Joint output = Joint::nothing;
  Joint errors = Joint::host_stderr;
  bool socket = false;  ///< whether it gets a stream socket, as Process::socket_number
};

/// How a process ended. If the program that embeds us took the status, `status` is -1.
struct Exit {
  int status = 0;
  int signal = 0;  ///< that killed it, or 0

  bool ok() const { return status == 0 && signal == 0; }
};

/// "exited with status 3", "was killed by SIGSEGV (Segmentation fault)"
std::string describe(const Exit& exit);

/// A child in a session and process group of its own, with default signals and no descriptors but
/// those asked for. The whole group is killed when this is destroyed, or when the host dies.
/// Its const members may be used from any thread.
class Process {
 public:
  static constexpr int socket_number = 3;

  /// Throws an Error of kind `usage` that names the program if it cannot be started.
  explicit Process(const ProcessOptions& options);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t pid() const { return pid_; }

  /// Our ends. Those that were not asked for are closed.
  Stream& input() { return streams_[0]; }
  Stream& output() { return streams_[1]; }
  Stream& errors() { return streams_[2]; }
  Stream& socket() { return streams_[socket_number]; }

  /// Sends a signal to the whole group.
  void signal(int number) const;

  /// Gives nothing if it is still running.
  std::optional<Exit> exit() const;

  /// Gives nothing if it had to give up first.
  std::optional<Exit> wait(const Cancellation& cancellation) const;

 private:
  std::array<Stream, socket_number + 1> streams_;
  std::array<Descriptor, 2> lifeline_;
  pid_t pid_ = 0;
};

/// The file that `options` would start, if there is one.
std::optional<std::filesystem::path> findProgram(const ProcessOptions& options);

struct ProcessResult {
  Exit exit;
  std::string output;
  std::string errors;       ///< stderr, or only its end if it was long
  bool overflowed = false;  ///< it was killed for printing more than `max_output`
};

/// Runs a program to its end, with its output and errors on pipes. Whatever it leaves running is
/// killed. A program that is given `input` must read it all before it prints much. Throws what
/// Process and Cancellation::check throw.
ProcessResult runProcess(ProcessOptions options, std::size_t max_output,
                         const Cancellation& cancellation, std::string_view input = {});

}  // namespace mortise
