#include "eval/assistant.hpp"

#include <algorithm>

namespace mortise::eval {

agent::AgentPtr loadAssistant(const AssistantSpec& spec, manifest::AgentSource source) {
  const auto quoted = [](std::string_view text) { return writeJson(Json(text)); };
  Diagnostics left_to_loading;
  const auto original = manifest::parseAgentManifest(source, left_to_loading);
  const auto role = std::ranges::find_if(spec.roles, [&](const std::string& name) {
    return original && original->models.contains(name);
  });

  source.overrides.insert(
      source.overrides.end(),
      {fmt::format("agent={{name={}, instructions={}, output={}}}", quoted(spec.name),
                   quoted(spec.instructions), quoted(spec.output)),
       "plugins={}", "tools={}", "limits={}", R"(strategy={name="direct"})"});
  if (role != spec.roles.end()) source.overrides.push_back("strategy.model=" + *role);
  return agent::Agent::load(std::move(source));
}

std::string modelNameOf(const agent::Agent& assistant) {
  const Json& options = assistant.manifest().strategy.options.value;
  return assistant.findModel(textField(options, "model"))->settings().name;
}

}  // namespace mortise::eval
