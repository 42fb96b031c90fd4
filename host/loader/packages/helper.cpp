#include "loader/packages/helper.hpp"

#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/system/process.hpp"
#include "loader/packages/limits.hpp"
#include "loader/packages/search_path.hpp"

namespace mortise::loader {

std::string runHelper(std::vector<std::string> words, std::string_view input,
                      const std::filesystem::path& folder) {
  const std::string name = "mortise-" + words.front();
  words.front() = hostFolder() / name;
  const ProcessOptions options{.command = std::move(words), .folder = folder};
  if (!findProgram(options)) {
    throw Error(ErrorKind::usage, "this Mortise was built without {}; see docs/installing.md",
                name);
  }
  ProcessResult result = runProcess(options, max_package_bytes,
                                    Cancellation().within(std::chrono::minutes(10)), input);
  // A program that embeds the host and ignores SIGCHLD leaves no status, but a failure has words.
  if (result.exit.ok() || (result.exit.status < 0 && result.errors.empty())) {
    return std::move(result.output);
  }
  throw Error(ErrorKind::usage, "{}",
              result.errors.empty() ? name + ' ' + describe(result.exit) : result.errors);
}

}  // namespace mortise::loader
