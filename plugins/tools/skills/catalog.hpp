// Finding the skills under some paths. The format is that of https://agentskills.io.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <mortise/instance.hpp>

namespace mortise::skills {

inline constexpr const char* skill_file = "SKILL.md";

struct Skill {
  std::string description;
  std::filesystem::path folder;
};

struct Catalog {
  std::map<std::string, Skill> skills;  ///< by name
  std::vector<Finding> faults;
  std::vector<Finding> warnings;
};

struct SkillText {
  std::string_view front_matter;  ///< empty if there is none
  std::string_view body;
};

/// `text` has LF line ends.
SkillText splitSkill(std::string_view text);

/// Each of `paths`, from `base`, is a skill's folder, or has such folders directly in it. Among
/// those, a faulty one is a warning, and is left out.
Catalog findSkills(const std::filesystem::path& base, const std::vector<std::string>& paths);

}  // namespace mortise::skills
