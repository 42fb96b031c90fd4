// The URLs and headers of a manifest, whichever kind of server they are for.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "manifest/toml/table.hpp"

namespace mortise::manifest {

/// Whether `url` has a user and password, or a key in its query.
bool holdsCredentials(std::string_view url);

/// Whether `text` has a URL of any scheme with a password in it, as a database's address may.
bool holdsPassword(std::string_view text);

/// For a record of `url`, since a query may hold a key.
inline std::string withoutQuery(const std::string& url) {
  return url.substr(0, url.find('?'));
}

/// "https://host:443", or nothing if `url` is not a sound HTTP URL.
std::optional<std::string> originOf(std::string_view url);

/// Reports each entry whose name suggests a secret, unless its value uses `${env.NAME}` or
/// `${context.NAME}`.
void refuseWrittenKeys(const Table& table);

std::map<std::string, std::string> readHeaders(const Table& table);

}  // namespace mortise::manifest
