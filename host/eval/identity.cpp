#include "eval/identity.hpp"

#include <filesystem>
#include <optional>
#include <string_view>
#include <system_error>

#include <mortise/text.hpp>

#include "base/system/file.hpp"
#include "base/version.hpp"
#include "eval/ledger.hpp"
#include "types/print/print.hpp"

namespace mortise::eval {
namespace {

/// Strategies nest, and each may replace some of its prompts with files.
void addPromptFiles(const Json& options, const std::filesystem::path& folder, JsonArray& parts) {
  if (const JsonArray* items = options.if_array()) {
    for (const Json& item : *items) addPromptFiles(item, folder, parts);
  } else if (const JsonObject* members = options.if_object()) {
    for (const auto& member : *members) addPromptFiles(member.value(), folder, parts);
  }
  for (const auto& prompt : objectField(options, "prompts")) {
    const std::filesystem::path file = folder / toText(prompt.value());
    if (std::error_code ignored; is_regular_file(file, ignored))
      parts.emplace_back(readFile(file, 64 * mebibyte));
  }
}

void addVariables(const agent::Agent& agent, JsonArray& parts) {
  constexpr std::string_view prefix = "env.";
  const manifest::AgentSource& source = agent.manifest().source;
  expand(source.text + join(source.overrides, "\n"), [&](std::string_view name) {
    if (name.starts_with(prefix)) {
      const auto value = environmentVariable(std::string(name.substr(prefix.size())));
      parts.emplace_back(manifest::withoutSecrets(value.value_or(""), agent.secrets()));
    }
    return std::nullopt;
  });
}

}  // namespace

std::string identityOf(const agent::Agent& agent) {
  const manifest::AgentManifest& manifest = agent.manifest();
  JsonArray parts{version(), agent.snapshot(), agent.instructions()};
  addVariables(agent, parts);
  addPromptFiles(manifest.strategy.options.value, manifest.source.folder, parts);
  for (const manifest::Release& release : agent.releases()) parts.emplace_back(describe(release));
  for (const agent::Tool* tool : agent.allTools().tools()) {
    parts.emplace_back(types::printSignature(tool->signature));
    if (tool->agent) parts.emplace_back(identityOf(*tool->agent));
  }
  return digestOf(writeJson(parts));
}

}  // namespace mortise::eval
