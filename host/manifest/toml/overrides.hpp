#pragma once

#include <string_view>

#include "manifest/toml/document.hpp"

namespace mortise::manifest {

/// Applies one KEY=VALUE. VALUE is read as TOML if it is TOML, and otherwise as a string;
/// Setting::suitOverrides makes it a string after all where the key needs one.
void applyOverride(Document& document, std::string_view assignment);

}  // namespace mortise::manifest
