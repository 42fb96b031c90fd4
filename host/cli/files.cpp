#include "cli/files.hpp"

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "base/system/descriptor.hpp"
#include "base/system/file.hpp"
#include "run/context/attachments.hpp"

namespace mortise::cli {
namespace {

bool holds(const std::filesystem::path& path, std::string_view bytes) {
  std::error_code ignored;
  return is_regular_file(symlink_status(path, ignored)) &&
         file_size(path, ignored) == bytes.size() && readFile(path, bytes.size()) == bytes;
}

/// Gives the path that has the bytes. One that had them already will do, as after a resume.
std::filesystem::path saveAs(const std::filesystem::path& wanted, std::string_view bytes) {
  std::filesystem::path path = wanted;
  for (int number = 2; !holds(path, bytes); ++number) {
    // O_EXCL also refuses a link, wherever that leads.
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (file && writeAll(file.get(), bytes)) break;
    const int error = errno;
    if (file) unlink(path.c_str());
    if (error != EEXIST)
      throw Error(ErrorKind::usage, "cannot write {}: {}", path.string(), describeErrno(error));
    path.replace_filename(
        fmt::format("{}-{}{}", wanted.stem().string(), number, wanted.extension().string()));
  }
  return path;
}

}  // namespace

run::Attachment attachmentFrom(const std::filesystem::path& path) {
  return {.name = path.filename().string(), .contents = readFile(path, run::max_attached_bytes)};
}

void prepareFolder(const std::filesystem::path& folder) {
  std::error_code error;
  create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK | X_OK) != 0)
    error.assign(errno, std::generic_category());
  if (error)
    throw Error(ErrorKind::usage, "--save cannot write to {}: {}", folder.string(),
                error.message());
}

void saveFiles(store::Store& store, const std::string& run, std::span<const journal::File> files,
               const std::filesystem::path& folder, const Console& console) {
  for (const journal::File& file : files) {
    const std::optional<std::string> bytes = store.blob(run, file.id);
    if (!bytes) throw Error(ErrorKind::not_found, "run {} has been forgotten", run);
    console.tellLine(Tone::faint, "Saved " + saveAs(folder / file.name, *bytes).string());
  }
}

}  // namespace mortise::cli
