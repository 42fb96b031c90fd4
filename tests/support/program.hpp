// Real child processes, on pipes or on a terminal.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <sys/types.h>

#include <mortise/json.hpp>

#include "base/system/descriptor.hpp"

namespace mortise::test {

struct ProgramOptions {
  std::filesystem::path folder;                    ///< by default, the test's own
  std::map<std::string, std::string> environment;  ///< laid over the test's own
  bool terminal = false;                           ///< all three streams are one terminal
};

struct Finished {
  int status = 0;  ///< the exit status, or the signal that killed it, negated
  std::string out;
  std::string err;

  Json json() const { return parseJson(out); }
  std::vector<Json> jsonLines() const;
};

/// A program that is running. It is killed if it is not finished.
class Program {
 public:
  explicit Program(const std::vector<std::string>& command, const ProgramOptions& options = {});
  ~Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  pid_t pid() const { return pid_; }
  void type(std::string_view text) const;
  void signal(int number) const;

  /// Reads stdout until `text` comes, after what the last call found. Gives false if the program
  /// ends or ten seconds pass first.
  bool awaitOutput(std::string_view text);

  /// What it has printed so far.
  const Finished& printed() const { return finished_; }

  /// Sends `input`, closes stdin, and waits for the end.
  Finished finish(std::string_view input = {});

 private:
  bool exchange(std::string_view& input, int timeout_ms);

  pid_t pid_ = 0;
  Descriptor in_;
  Descriptor out_;
  Descriptor err_;
  Finished finished_;
  std::size_t awaited_ = 0;
};

Finished runProgram(const std::vector<std::string>& command, const ProgramOptions& options = {},
                    std::string_view input = {});

}  // namespace mortise::test
