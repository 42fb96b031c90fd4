#include "loader/mcp/protocol.hpp"

#include <algorithm>

#include <mortise/base64.hpp>
#include <mortise/text.hpp>

#include "base/version.hpp"
#include "manifest/plugin_manifest.hpp"

namespace mortise::loader::mcp {

bool isLegacyVersion(std::string_view version) {
  return std::ranges::count(legacy_versions, version) > 0;
}

JsonObject identity() {
  return {{"name", "mortise"}, {"version", version()}};
}

Json requestMessage(Json id, std::string_view method, JsonObject params) {
  Json message = notification(method, std::move(params));
  message.get_object()["id"] = std::move(id);
  return message;
}

Json notification(std::string_view method, JsonObject params) {
  return JsonObject{{"jsonrpc", "2.0"}, {"method", method}, {"params", std::move(params)}};
}

Json resultMessage(Json id, JsonObject result) {
  return JsonObject{{"jsonrpc", "2.0"}, {"id", std::move(id)}, {"result", std::move(result)}};
}

Json errorMessage(Json id, int code, std::string_view text, Json data) {
  JsonObject error{{"code", code}, {"message", text}};
  if (!data.is_null()) error["data"] = std::move(data);
  return JsonObject{{"jsonrpc", "2.0"}, {"id", std::move(id)}, {"error", std::move(error)}};
}

const Json& metaOf(const Json& message) {
  return field(field(message, "params"), "_meta");
}

std::string headerValue(std::string_view text) {
  constexpr std::string_view opening = "=?base64?";
  constexpr std::string_view closing = "?=";
  const bool visible = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
  const bool looks_encoded = text.starts_with(opening) && text.ends_with(closing);
  if (visible && trim(text) == text && !looks_encoded) return std::string(text);
  return fmt::format("{}{}{}", opening, encodeBase64(text), closing);
}

net::Headers routingHeaders(const Json& message) {
  const std::string_view version = textField(metaOf(message), meta::version);
  if (version.empty()) return {};
  const std::string_view method = textField(message, "method");
  net::Headers headers;
  headers.emplace_back("MCP-Protocol-Version", version);
  headers.emplace_back("Mcp-Method", method);
  if (method == "tools/call") {
    headers.emplace_back("Mcp-Name", headerValue(textField(field(message, "params"), "name")));
  }
  return headers;
}

}  // namespace mortise::loader::mcp
