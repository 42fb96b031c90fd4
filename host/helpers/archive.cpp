// mortise-archive, which only a host starts (see loader/packages/archive.hpp). It works in the
// current folder.
//
//   mortise-archive pack     reads a JSON array of files from stdin, and prints their archive
//   mortise-archive unpack   reads an archive from stdin, and writes its files
#include <algorithm>
#include <clocale>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <unistd.h>

#include <mortise/json.hpp>
#include <mortise/text.hpp>

#include "base/error.hpp"
#include "base/system/descriptor.hpp"
#include "base/system/file.hpp"
#include "loader/packages/limits.hpp"

namespace mortise::loader {
namespace {

namespace fs = std::filesystem;

using Archive = std::unique_ptr<archive, decltype(&archive_free)>;

void check(const Archive& handle, la_ssize_t status) {
  if (status >= 0 || status == ARCHIVE_WARN) return;
  const char* reason = archive_error_string(handle.get());
  throw Error(ErrorKind::usage, "{}", reason != nullptr ? reason : "it is damaged");
}

/// Only names, contents and the right to execute are kept, so the same files give the same bytes.
void pack() {
  const Archive out(archive_write_new(), archive_free);
  check(out, archive_write_set_format_pax_restricted(out.get()));
  check(out, archive_write_add_filter_gzip(out.get()));
  check(out, archive_write_set_filter_option(out.get(), "gzip", "timestamp", nullptr));
  check(out, archive_write_set_bytes_in_last_block(out.get(), 1));
  check(out, archive_write_open_fd(out.get(), STDOUT_FILENO));

  const Json names = parseJson(readFile("/dev/stdin", max_package_bytes));
  for (const Json& name : names.as_array()) {
    const fs::path path = toText(name);
    const std::string bytes = readFile(path, max_package_bytes);
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                              archive_entry_free);
    archive_entry_set_pathname(entry.get(), path.c_str());
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    archive_entry_set_perm(entry.get(), isExecutable(path) ? 0755 : 0644);
    archive_entry_set_size(entry.get(), std::ssize(bytes));
    check(out, archive_write_header(out.get(), entry.get()));
    check(out, archive_write_data(out.get(), bytes.data(), bytes.size()));
  }
  check(out, archive_write_close(out.get()));
}

/// With no links and no `..`, nothing that is written can be outside the folder.
fs::path checkedPath(archive_entry* entry) {
  const char* name = archive_entry_pathname(entry);
  const fs::path path = name != nullptr ? name : "";
  if (path.empty() || path.is_absolute() || std::ranges::count(path, "..") > 0) {
    throw Error(ErrorKind::usage, "its entry {} leaves its folder", shorten(path.string(), 200));
  }
  const auto type = archive_entry_filetype(entry);
  if ((type != AE_IFREG && type != AE_IFDIR) || archive_entry_hardlink(entry) != nullptr) {
    throw Error(ErrorKind::usage,
                "its entry {} is a link or a device, which could leave its folder",
                shorten(path.string(), 200));
  }
  if (std::cmp_greater(std::ranges::distance(path), max_package_depth)) {
    throw Error(ErrorKind::usage, "its folders are nested past the limit of {}", max_package_depth);
  }
  return path;
}

void unpack() {
  const Archive in(archive_read_new(), archive_free);
  check(in, archive_read_support_format_tar(in.get()));
  check(in, archive_read_support_filter_gzip(in.get()));
  std::vector<char> buffer(64 * kibibyte);
  check(in, archive_read_open_fd(in.get(), STDIN_FILENO, buffer.size()));

  std::size_t entries = 0;
  std::size_t bytes = 0;
  archive_entry* entry = nullptr;
  while (true) {
    const int status = archive_read_next_header(in.get(), &entry);
    if (status == ARCHIVE_EOF) return;
    check(in, status);
    const fs::path path = checkedPath(entry);
    bytes += std::min<std::size_t>(archive_entry_size(entry), max_package_bytes + 1);
    if (++entries > max_package_files || bytes > max_package_bytes) {
      throw Error(ErrorKind::usage, "it unpacks past the limit of {} files or {}",
                  max_package_files, formatSize(max_package_bytes));
    }
    if (archive_entry_filetype(entry) == AE_IFDIR) continue;

    create_directories("." / path.parent_path());
    const mode_t mode = (archive_entry_perm(entry) & S_IXUSR) != 0 ? 0555 : 0444;
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, mode));
    if (!file)
      throw Error(ErrorKind::usage, "cannot write {}: {}", path.string(), describeErrno(errno));
    while (const la_ssize_t count = archive_read_data(in.get(), buffer.data(), buffer.size())) {
      check(in, count < 0 ? ARCHIVE_FATAL : count);
      if (!writeAll(file.get(), {buffer.data(), static_cast<std::size_t>(count)})) {
        throw Error(ErrorKind::usage, "cannot write {}: {}", path.string(), describeErrno(errno));
      }
    }
  }
}

}  // namespace
}  // namespace mortise::loader

int main(int count, char** arguments) try {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // the encoding of the names
  if (count == 2 && std::string_view(arguments[1]) == "pack") {
    mortise::loader::pack();
  } else {
    mortise::loader::unpack();
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
