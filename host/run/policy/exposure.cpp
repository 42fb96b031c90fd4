#include "run/policy/exposure.hpp"

#include <fmt/format.h>

#include "types/validate/validate.hpp"
#include "types/wordless.hpp"

namespace mortise::run {

void addSources(Exposure& exposure, const std::vector<std::string>& sources) {
  exposure.insert(sources.begin(), sources.end());
}

std::vector<std::string> listSources(const Exposure& exposure) {
  return {exposure.begin(), exposure.end()};
}

std::string sourceName(std::string_view holder, std::string_view name) {
  return holder.empty() ? std::string(name) : fmt::format("{}/{}", holder, name);
}

std::vector<std::string> sourcesBehind(const agent::Tool& tool, const Exposure& within) {
  if (tool.delegates() && !tool.trusted.has_value()) return listSources(within);
  if (tool.isTrusted()) return {};
  return {sourceName(tool.holder, tool.name())};
}

bool isWordless(const agent::Tool& tool, const Json& value) {
  const types::TypePtr& type = tool.signature.result;
  return type && types::isWordless(*type) && types::fits(*type, value);
}

std::vector<std::string> sourcesOf(const journal::Result& result, const agent::Tool* tool,
                                   const Exposure& within) {
  if (!result.exposed_by.empty() || !result.ran || result.no_hits || !tool)
    return result.exposed_by;
  std::vector<std::string> sources = sourcesBehind(*tool, within);
  const types::TypePtr& type = tool->signature.result;
  if (!sources.empty() && !result.failed && (!type || types::isWordless(*type))) sources.clear();
  return sources;
}

std::vector<std::string> sourcesIn(const std::vector<Record>& records) {
  Exposure exposure;
  for (const Record& record : records) {
    if (const auto* result = record.as<journal::Result>()) addSources(exposure, result->exposed_by);
    if (const auto* found = record.as<journal::Retrieval>())
      addSources(exposure, found->exposed_by);
  }
  return listSources(exposure);
}

}  // namespace mortise::run
