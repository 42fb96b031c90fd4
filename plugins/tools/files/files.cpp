#include <fmt/format.h>

#include "common/reading.hpp"
#include "common/root.hpp"
#include "common/scoped_path.hpp"
#include "files.gen.hpp"
#include "search.hpp"

namespace mortise::files {
namespace {

constexpr const char* no_files = "There are no files here.";

std::string describe(const Entry& entry) {
  switch (entry.kind) {
    case Entry::Kind::file:
      return fmt::format("{} ({} bytes)", entry.name, entry.bytes);
    case Entry::Kind::folder:
      return entry.name + "/";
    case Entry::Kind::link:
      return entry.name + " (link)";
    case Entry::Kind::special:
      break;
  }
  return entry.name + " (special)";
}

class Files {
 public:
  Files(Config config, const Setup& setup)
      : config_(std::move(config)), folder_(setup.folder), host_folder_(setup.host_folder) {}

  static void check(const Config& config, Check& check) {
    if (common::holdsScope(config.root)) return;
    const std::filesystem::path root = check.setup.folder / config.root;
    try {
      Root(root).isFolder(".");
    } catch (const ToolError& error) {
      check.faults.push_back({fmt::format("{}: {}", root.string(), error.what()), {"root"}});
    }
  }

  std::string listFiles(const ListFiles& args, const Context& context) const {
    if (isUnused(context)) return no_files;
    const std::vector<Entry> entries = Root(rootOf(context)).list(tidyPath(args.path));
    if (entries.empty()) return no_files;
    if (args.offset >= std::ssize(entries)) {
      throw ToolError(fmt::format("the offset must be less than {}.", entries.size()));
    }
    std::string listing;
    for (auto at = static_cast<std::size_t>(args.offset); at < entries.size(); ++at) {
      const std::string line = describe(entries[at]) + "\n";
      if (std::ssize(listing) + std::ssize(line) > config_.part_bytes) {
        return listing +
               fmt::format("[{} more: list again with offset {}.]", entries.size() - at, at);
      }
      listing += line;
    }
    listing.pop_back();
    return listing;
  }

  std::string readFile(const ReadFile& args, const Context& context) const {
    if (isUnused(context)) throw ToolError("there are no files yet.");
    const formats::Text text =
        Root(rootOf(context)).readText(tidyPath(args.path), [&](formats::Input input) {
          return texts_.text(std::move(input), context);
        });
    return text.preface() + common::partOfText(text.body, args.line, args.column,
                                               static_cast<std::size_t>(config_.part_bytes));
  }

  std::string searchFiles(const SearchFiles& args, const Context& context) const {
    if (isUnused(context)) return no_files;
    formats::Reader reader = common::readerFor(host_folder_, context);
    return search(Root(rootOf(context)), tidyPath(args.path), args.query, reader, context);
  }

  std::string writeFile(const WriteFile& args, const Context& context) const {
    if (config_.read_only) {
      throw ToolError("these files are read-only. Give the user the text in your answer instead.");
    }
    const std::string path = tidyPath(args.path);
    std::error_code ignored;  // Root reports it, without the folder's place
    if (isUnused(context)) std::filesystem::create_directories(rootOf(context), ignored);
    const bool is_new = Root(rootOf(context)).write(path, args.content);
    return fmt::format("{} {} ({} bytes).", is_new ? "Created" : "Replaced", path,
                       args.content.size());
  }

 private:
  std::filesystem::path rootOf(const Context& context) const {
    return common::scopedPath(folder_, config_.root, context.scope());
  }

  /// A scope's own folder is made by its first write.
  bool isUnused(const Context& context) const {
    std::error_code failure;
    return common::holdsScope(config_.root) && !exists(rootOf(context), failure) && !failure;
  }

  Config config_;
  std::filesystem::path folder_;
  std::filesystem::path host_folder_;
  common::TextCache texts_{host_folder_};
};

}  // namespace
}  // namespace mortise::files

MORTISE_PLUGIN(mortise::files::Files)
