#include "catalog.hpp"

#include <cstddef>
#include <filesystem>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <mortise/result.hpp>
#include <mortise/text.hpp>

#include "common/root.hpp"
#include "formats/encoding.hpp"
#include "yaml/yaml.hpp"

namespace mortise::skills {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_skills = 200;
constexpr std::size_t max_name_bytes = 64;
constexpr std::size_t max_description_characters = 1024;
constexpr std::size_t max_front_matter_bytes = 65'536;

bool holdsSkill(const fs::path& folder) {
  std::error_code ignored;
  return exists(folder / skill_file, ignored);
}

/// On one line, as the prompt lists it.
std::string scalarIn(const Json& matter, const char* key) {
  const Json& value = field(matter, key);
  const std::string text = value.is_null() || value.is_structured() ? "" : toText(value);
  if (trim(text).empty()) {
    throw ToolError(fmt::format("its front matter needs a line `{}: ...`", key));
  }
  return replaceAll(trim(text), "\n", " ");
}

/// Many skills have a line such as `description: Use when: ...`, which other hosts take.
std::string withDescriptionQuoted(std::string_view matter) {
  constexpr std::string_view key = "description: ";
  std::string yaml;
  for (const std::string_view line : split(matter, '\n')) {
    const std::string_view value = line.starts_with(key) ? trim(line.substr(key.size())) : "";
    const bool needs_quotes =
        value.find(": ") != std::string_view::npos && value.find_first_of("\"'") != 0;
    yaml += needs_quotes ? fmt::format("{}'{}'\n", key, replaceAll(value, "'", "''"))
                         : fmt::format("{}\n", line);
  }
  return yaml;
}

Json frontMatterOf(std::string_view text) {
  const std::string_view matter = splitSkill(text).front_matter;
  if (matter.empty()) {
    throw ToolError("it must start with `name` and `description`, between two lines of ---");
  }
  if (matter.size() > max_front_matter_bytes) throw ToolError("its front matter is over 64 KiB");
  return parseYaml(withDescriptionQuoted(matter));
}

class Finder {
 public:
  void addPath(const fs::path& path, std::size_t index) {
    setting_ = {"paths", index};
    if (holdsSkill(path)) {
      addSkill(path, catalog_.faults);
      return;
    }
    std::error_code error;
    std::set<fs::path> folders;
    for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
      if (holdsSkill(entry)) folders.insert(entry);
    }
    if (error) {
      catalog_.faults.push_back(
          {fmt::format("cannot use {}: {}", path.native(), error.message()), setting_});
    } else if (folders.empty()) {
      catalog_.warnings.push_back(
          {fmt::format("neither {} nor a folder in it has a {}", path.native(), skill_file),
           setting_});
    }
    for (const fs::path& folder : folders) addSkill(folder, catalog_.warnings);
  }

  Catalog finish() && {
    if (catalog_.skills.size() > max_skills) {
      catalog_.faults.push_back(
          {fmt::format("there are {} skills, and every prompt lists them all; offer at most {}",
                       catalog_.skills.size(), max_skills),
           {"paths"}});
    }
    return std::move(catalog_);
  }

 private:
  void addSkill(const fs::path& folder, std::vector<Finding>& if_faulty) {
    const std::string file = (folder / skill_file).lexically_normal();
    try {
      const Json matter =
          frontMatterOf(formats::toPlainText(common::Root(folder).readBytes(skill_file)));
      const std::string name = scalarIn(matter, "name");
      const std::string description = scalarIn(matter, "description");
      if (name.size() > max_name_bytes ||
          name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
        throw ToolError(fmt::format("a name is up to {} of a-z, 0-9 and -", max_name_bytes));
      }
      if (countCharacters(description) > max_description_characters) {
        throw ToolError(
            fmt::format("a description has at most {} characters; move the rest below it",
                        max_description_characters));
      }
      const auto [known, is_new] = catalog_.skills.emplace(name, Skill{description, folder});
      if (!is_new && !equivalent(known->second.folder, folder)) {
        throw ToolError(
            fmt::format("{} has the name {} too; rename one", known->second.folder.native(), name));
      }
    } catch (const std::runtime_error& error) {
      if_faulty.push_back({fmt::format("{} is not offered: {}", file, error.what()), setting_});
    }
  }

  Catalog catalog_;
  JsonArray setting_;  // the path to the one of `paths` that is being looked at
};

}  // namespace

SkillText splitSkill(std::string_view text) {
  text = trim(text);
  const std::size_t end = text.starts_with("---") ? text.find("\n---") : std::string_view::npos;
  if (end == std::string_view::npos) return {.body = text};
  return {text.substr(3, end - 3), text.substr(end + 4)};
}

Catalog findSkills(const fs::path& base, const std::vector<std::string>& paths) {
  Finder finder;
  for (std::size_t index = 0; index < paths.size(); ++index)
    finder.addPath(base / paths[index], index);
  return std::move(finder).finish();
}

}  // namespace mortise::skills
