#include "base/system/file.hpp"

#include <cerrno>
#include <cstdlib>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <mortise/text_file.hpp>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/system/descriptor.hpp"
#include "base/units.hpp"

namespace mortise {
namespace {

/// `read` gives false if the file has more than `max_bytes`.
void readOrThrow(const std::filesystem::path& path, std::size_t max_bytes,
                 const std::function<bool()>& read) {
  try {
    if (read()) return;
  } catch (const FileError& error) {
    throw Error(ErrorKind::usage, "{}", error.what());
  }
  throw Error(ErrorKind::usage, "{} is larger than the limit of {}", path.string(),
              formatSize(max_bytes));
}

}  // namespace

std::string readTextFile(const std::filesystem::path& path, std::size_t max_bytes) {
  std::optional<std::string> text;
  readOrThrow(path, max_bytes, [&] { return (text = readTextUpTo(path, max_bytes)).has_value(); });
  return std::move(*text);
}

std::string readFile(const std::filesystem::path& path, std::size_t max_bytes) {
  std::optional<std::string> bytes;
  readOrThrow(path, max_bytes,
              [&] { return (bytes = readBytesUpTo(path, max_bytes)).has_value(); });
  return std::move(*bytes);
}

void readInBlocks(const std::filesystem::path& path, std::size_t max_bytes,
                  const std::function<void(std::string_view)>& take) {
  readOrThrow(path, max_bytes, [&] { return readBlocksUpTo(path, max_bytes, take); });
}

void replaceFile(const std::filesystem::path& path, std::string_view bytes, unsigned permissions) {
  const auto draft =
      path.parent_path() / fmt::format(".{}.{}", path.filename().string(), randomId(8));
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions));
  if (file && writeAll(file.get(), bytes) && fsync(file.get()) == 0 &&
      rename(draft.c_str(), path.c_str()) == 0) {
    return;
  }
  const int cause = errno;
  unlink(draft.c_str());
  throw Error(ErrorKind::usage, "cannot write {}: {}", path.string(), describeErrno(cause));
}

bool writeAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno == EAGAIN) {  // a parent may hand down a pipe that does not block
      pollfd room{.fd = descriptor, .events = POLLOUT};
      ::poll(&room, 1, -1);
    } else if (count < 0 && errno != EINTR) {
      return false;
    }
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

std::optional<std::string> environmentVariable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (!value) return std::nullopt;
  return value;
}

}  // namespace mortise
