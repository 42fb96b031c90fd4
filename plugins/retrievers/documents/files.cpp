#include "files.hpp"

#include <cerrno>
#include <unordered_set>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/stamp.hpp"
#include "formats/blocks.hpp"
#include "formats/kinds.hpp"

namespace mortise::documents {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_file_mebibytes = 256;
constexpr std::size_t max_entries = 2'000'000;

/// A shortage is no fault of the file, which must not be dropped from the index for it.
void failIfShortage(std::string_view path, int error_number) {
  if (error_number != EMFILE && error_number != ENFILE && error_number != ENOMEM) return;
  throw PassingError(
      fmt::format("cannot read {}: {}", path, std::generic_category().message(error_number)));
}

class Lister {
 public:
  explicit Lister(const Effort& effort) : effort_(effort) {}

  void addRoot(const Root& root) {
    std::error_code error;
    const fs::path real = canonical(root.path, error);
    if (error) {
      skip(root.name, error.message());
    } else if (real != root.path) {
      skip(root.name, "a link may not stand for a scope's own files");
    } else if (is_directory(real, error)) {
      addTree(root);
    } else {
      addFile(root.name, real);
    }
  }

  Listing finish() { return std::move(listing_); }

 private:
  void addTree(const Root& root) {
    root_ = root.path;
    folders_ = {{root.name == "." ? "" : root.name, root.path}};
    while (!folders_.empty()) {
      const Root folder = std::move(folders_.back());
      folders_.pop_back();
      addFolder(folder);
    }
  }

  void addFolder(const Root& folder) {
    effort_.checkCancelled();
    const bool needs_slash = !folder.name.empty() && !folder.name.ends_with('/');
    const std::string prefix = folder.name + (needs_slash ? "/" : "");
    std::error_code error;
    for (fs::directory_iterator entry(folder.path, error); !error && entry != end(entry);
         entry.increment(error)) {
      if (++listing_.entries > max_entries) {
        throw ToolError(fmt::format("the paths hold over {} entries; name fewer", max_entries));
      }
      const std::string name = entry->path().filename();
      if (!name.starts_with('.')) addEntry(prefix + name, *entry);
    }
    failIfShortage(folder.path.native(), error.value());
    if (error) skip(folder.name, error.message());
  }

  void addEntry(const std::string& name, const fs::directory_entry& entry) {
    std::error_code error;
    const bool is_folder = entry.is_directory(error);
    // Office programs keep a lock file, such as ~$port.docx, beside one that is open.
    const bool is_lock = entry.path().filename().native().starts_with("~$");
    if (!is_folder && (is_lock || formats::kindOfName(name) == formats::Kind::unknown)) return;
    if (entry.is_symlink(error)) {
      addLink(name, entry.path(), is_folder);
    } else if (is_folder) {
      folders_.push_back({name, entry.path()});
    } else {
      addFile(name, entry.path());
    }
  }

  void addLink(const std::string& name, const fs::path& link, bool to_folder) {
    std::error_code error;
    const fs::path target = canonical(link, error);
    if (error) {
      skip(name, "its link leads nowhere");
    } else if (!isWithin(target, root_)) {
      skip(name, "its link leads out of the folder");
    } else if (!to_folder) {  // a folder is reached by its real name
      addFile(name, target);
    }
  }

  void addFile(const std::string& name, const std::string& path) {
    struct stat facts{};
    const bool known = ::lstat(path.c_str(), &facts) == 0;
    if (!known || !S_ISREG(facts.st_mode)) {
      skip(name, known ? "it is not a regular file" : std::generic_category().message(errno));
      return;
    }
    if (!paths_.insert(path).second) return;
    listing_.files[name] = {path, common::stampOf(facts),
                            static_cast<std::uint64_t>(facts.st_size)};
  }

  void skip(std::string_view name, std::string_view reason) {
    listing_.warnings.push_back(fmt::format("{}: skipped: {}", name, reason));
  }

  const Effort& effort_;
  Listing listing_;
  std::unordered_set<std::string> paths_;  // of the files so far, since roots may overlap
  fs::path root_;
  std::vector<Root> folders_;  // still to be listed
};

[[noreturn]] void failToRead(const File& file, int error_number) {
  failIfShortage(file.path, error_number);
  throw formats::Unreadable(std::generic_category().message(error_number));
}

}  // namespace

Listing listFiles(const std::vector<Root>& roots, const Effort& effort) {
  Lister lister(effort);
  for (const Root& root : roots) lister.addRoot(root);
  return lister.finish();
}

std::string readBytes(const File& file) {
  if (file.size > max_file_mebibytes << 20U) {
    throw formats::Unreadable(
        fmt::format("it is larger than {} MiB; split it", max_file_mebibytes));
  }
  const Stream stream = openStream(file.path, O_RDONLY | O_NONBLOCK);
  struct stat facts{};
  if (!stream || ::fstat(fileno(stream.get()), &facts) != 0) failToRead(file, errno);

  // A folder above it may have been swapped for a link since it was listed.
  std::error_code no_proc;
  const fs::path opened =
      fs::read_symlink(fmt::format("/proc/self/fd/{}", fileno(stream.get())), no_proc);
  if (!no_proc && opened != file.path)
    throw formats::Unreadable("it was moved while it was being read");

  common::awaitNextTick(facts);
  std::string bytes(file.size, '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), stream.get()));
  if (std::ferror(stream.get()) != 0) failToRead(file, errno);
  return bytes;
}

Stream openStream(const fs::path& path, int flags) {
  const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
  if (descriptor < 0) return nullptr;
  Stream stream(::fdopen(descriptor, "r"));
  if (!stream) ::close(descriptor);
  return stream;
}

}  // namespace mortise::documents
