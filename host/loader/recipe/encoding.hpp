// Putting a value into a request, so that it stays a value. Those that can refuse one throw an
// Error of kind `usage`, in which `name` is the argument's.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "manifest/plugin_manifest.hpp"
#include "net/http.hpp"

namespace mortise::loader {

/// An object as a query string or a form body. A list repeats its name for each item.
std::string formEncoded(const Json& fields);

std::string withQuery(const std::string& url, const std::string& query);

/// Refuses an empty segment, `.` and `..`, which lead to another resource even when encoded.
std::string encodedForPath(std::string_view name, const std::string& text);

std::string checkedForHeader(std::string_view name, std::string text);

/// Adds those of `arguments` that `parameters` name. The URL has `{NAME}` for each one of its path.
void addParameters(const std::vector<manifest::HttpParameter>& parameters, const Json& arguments,
                   net::Request& request, std::string& body);

}  // namespace mortise::loader
