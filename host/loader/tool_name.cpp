#include "loader/tool_name.hpp"

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "manifest/plugin_manifest.hpp"

namespace mortise::loader {

std::string plainName(std::string_view name) {
  std::string plain;
  while (!name.empty()) {
    plain += manifest::isToolName(name.substr(0, 1)) ? name.front() : '_';
    name.remove_prefix(firstCharacter(name).size);
  }
  return plain;
}

std::string claimToolName(std::string_view name, std::set<std::string>& taken) {
  const std::string plain = plainName(name);
  std::string claimed = plain.substr(0, max_tool_name_size);
  for (int number = 2; !taken.insert(claimed).second; ++number) {
    const std::string suffix = fmt::format("_{}", number);
    claimed = plain.substr(0, max_tool_name_size - suffix.size()) + suffix;
  }
  return claimed;
}

}  // namespace mortise::loader
