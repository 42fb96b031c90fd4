// For the host, which reads many small messages and keeps none of them.
#pragma once

#include <mortise/json.hpp>

namespace mortise::detail {

using JsonStorage = boost::json::storage_ptr;

/// The value lives in `storage`, and so does any that is constructed as a copy of a part of it.
std::optional<Json> tryParseJson(std::string_view text, JsonRules rules,
                                 const JsonStorage& storage);

}  // namespace mortise::detail
