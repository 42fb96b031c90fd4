// Recognises an API key that is written in a manifest, so that it is refused and never echoed.
#pragma once

#include <string_view>

namespace mortise::manifest {

/// Whether a header, a field or a query parameter of this name carries a key: `X-Api-Key`.
bool namesSecret(std::string_view name);

/// The same, but also true of doubtful names such as `cache_key`. For where a wrong guess is cheap.
bool mayNameSecret(std::string_view name);

/// Whether a plugin's setting is a key. Any `password` is, but `key = "title"` is not, so under a
/// doubtful name the value must look like one too.
bool isSecretSetting(std::string_view name, std::string_view value);

/// Whether `text` is the name of an environment variable, and not a key that is spelt like one.
bool isVariableName(std::string_view text);

inline constexpr std::string_view key_in_manifest =
    "a key is never written in a manifest; put it in an environment variable, and name that in a "
    "model's key_env, or elsewhere as ${env.NAME}";

}  // namespace mortise::manifest
