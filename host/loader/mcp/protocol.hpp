// What the client and the server of the Model Context Protocol share: versions, codes and the forms
// of messages. The "modern" era has no handshake, and puts the version in each request; the
// "legacy" one agrees on it in `initialize`.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include <mortise/json.hpp>

#include "net/http.hpp"

namespace mortise::loader::mcp {

inline constexpr std::string_view modern_version = "2026-07-28";

/// The newest first.
inline constexpr auto legacy_versions =
    std::to_array<std::string_view>({"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"});

bool isLegacyVersion(std::string_view version);

/// Keys of `_meta`.
namespace meta {
inline constexpr std::string_view version = "io.modelcontextprotocol/protocolVersion";
inline constexpr std::string_view capabilities = "io.modelcontextprotocol/clientCapabilities";
inline constexpr std::string_view client = "io.modelcontextprotocol/clientInfo";
inline constexpr std::string_view server = "io.modelcontextprotocol/serverInfo";
}  // namespace meta

namespace code {
inline constexpr int not_json = -32700;
inline constexpr int invalid_request = -32600;
inline constexpr int unknown_method = -32601;
inline constexpr int invalid_params = -32602;
inline constexpr int internal = -32603;
inline constexpr int header_mismatch = -32020;
inline constexpr int missing_capability = -32021;
inline constexpr int unsupported_version = -32022;
}  // namespace code

inline constexpr std::size_t max_message_bytes = 64 * mebibyte;

/// Our `clientInfo` and `serverInfo`.
JsonObject identity();

Json requestMessage(Json id, std::string_view method, JsonObject params);
Json notification(std::string_view method, JsonObject params = {});
Json resultMessage(Json id, JsonObject result);
Json errorMessage(Json id, int code, std::string_view text, Json data = nullptr);

/// The `_meta` of a request, or null.
const Json& metaOf(const Json& message);

/// `text` as a header's value: in base64 if HTTP would not carry it unchanged.
std::string headerValue(std::string_view text);

/// The headers in which HTTP repeats a modern request. None for any other message.
net::Headers routingHeaders(const Json& message);

}  // namespace mortise::loader::mcp
