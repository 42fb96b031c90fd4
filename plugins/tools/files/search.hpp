#pragma once

#include <string>
#include <string_view>

#include <mortise/context.hpp>

#include "common/root.hpp"

namespace mortise::files {

using common::Entry;
using common::Root;
using common::tidyPath;

/// The names and the lines at or below `path` that hold `query`, in any of ASCII's letter cases,
/// as `path:line:column: text`. It ends by saying what it left out.
std::string search(const Root& root, const std::string& path, std::string_view query,
                   formats::Reader& reader, const Context& context);

}  // namespace mortise::files
