// Finds the API keys that a manifest passes to servers and plugins, and masks them in text.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <mortise/json.hpp>

namespace mortise::manifest {

struct AgentManifest;
struct ModelSettings;

using Secrets = std::vector<std::string>;

/// A shorter key is a placeholder, such as "none", and to hide it would garble messages.
inline constexpr std::size_t shortest_key_in_message = 6;

/// A result is data, where a word such as "ollama" or "postgres" must stay as it is.
inline constexpr std::size_t shortest_key_in_result = 12;

/// The values of the headers or variables whose names suggest a key, without any "Bearer".
Secrets secretsAmong(const std::map<std::string, std::string>& values);

/// The same for the members of `json` at any depth, and the variable that a `key_env` names.
Secrets secretsWithin(const Json& json);

/// The same for the parameters of a URL's query.
Secrets secretsInQuery(std::string_view url);

Secrets secretsOf(const ModelSettings& model);

/// The secrets that the agent's models, instances and bound values take from the environment.
Secrets secretsOf(const AgentManifest& agent);

/// `text` with "[key]" for each secret, whether it stands there plainly or as JSON spells it.
std::string withoutSecrets(std::string text, const Secrets& secrets,
                           std::size_t shortest = shortest_key_in_message);

}  // namespace mortise::manifest
