#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <map>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <mortise/plugin.hpp>
#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "catalog.hpp"
#include "common/reading.hpp"
#include "common/root.hpp"
#include "skills.gen.hpp"

namespace mortise::skills {
namespace {

constexpr std::size_t max_listed_files = 50;

/// Those beside its instructions, the nearest first.
std::vector<std::string> filesOf(const common::Root& root) {
  std::vector<std::string> files;
  std::vector<std::string> folders{"."};
  for (std::size_t at = 0; at < folders.size() && at < max_listed_files; ++at) {
    for (const common::Entry& entry : root.list(folders[at])) {
      const std::string path = common::tidyPath(folders[at] + '/' + entry.name);
      if (entry.name.starts_with('.') || path == skill_file) continue;
      (entry.kind == common::Entry::Kind::folder ? folders : files).push_back(path);
    }
  }
  if (files.size() > max_listed_files) {
    files.resize(max_listed_files);
    files.emplace_back("and more");
  }
  return files;
}

class Skills {
 public:
  Skills(const Config& config, const Setup& setup)
      : skills_(findSkills(setup.folder, config.paths).skills),
        part_bytes_(static_cast<std::size_t>(config.part_bytes)),
        texts_(setup.host_folder) {}

  static void check(const Config& config, Check& check) {
    Catalog catalog = findSkills(check.setup.folder, config.paths);
    check.faults = std::move(catalog.faults);
    check.warnings = std::move(catalog.warnings);
    for (const auto& [name, skill] : catalog.skills) {
      check.instructions += fmt::format("- {}: {}\n", name, skill.description);
    }
  }

  std::string readSkill(const ReadSkill& args, const Context& context) const {
    const common::Root root(folderOf(args.name));
    const std::string path = common::tidyPath(args.file);
    formats::Text text;
    try {
      text = root.readText(
          path, [&](formats::Input input) { return texts_.text(std::move(input), context); });
    } catch (const ToolError&) {
      std::vector<std::string> files = filesOf(root);
      if (path == skill_file || std::ranges::count(files, path) > 0) throw;
      files.insert(files.begin(), skill_file);
      throw ToolError(
          fmt::format("{} cannot be read. This skill has {}.", path, join(files, ", ")));
    }
    if (path == skill_file) text.body = withoutFrontMatter(text.body, filesOf(root));
    return text.preface() + common::partOfText(text.body, args.line, args.column, part_bytes_);
  }

 private:
  const std::filesystem::path& folderOf(const std::string& name) const {
    if (const auto found = skills_.find(name); found != skills_.end()) return found->second.folder;
    const auto names = std::views::keys(skills_);
    throw ToolError("there is no skill " + name + suggestion(name, {names.begin(), names.end()}));
  }

  /// The prompt has had all of it that a model needs.
  static std::string withoutFrontMatter(const std::string& text,
                                        const std::vector<std::string>& files) {
    const std::string lines = replaceAll(replaceAll(text, "\r\n", "\n"), "\r", "\n");
    const std::string_view body = splitSkill(lines).body;
    if (files.empty()) return std::string(trim(body));
    return fmt::format("{}\n\n[Its other files: {}]", trim(body), join(files, ", "));
  }

  std::map<std::string, Skill> skills_;
  std::size_t part_bytes_;
  common::TextCache texts_;
};

}  // namespace
}  // namespace mortise::skills

MORTISE_PLUGIN(mortise::skills::Skills)
