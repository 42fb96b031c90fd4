#include "manifest/web.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "manifest/context.hpp"
#include "manifest/secrets/secrets.hpp"
#include "manifest/toml/toml_text.hpp"

namespace mortise::manifest {
namespace {

bool isControl(unsigned char c) {
  return c < ' ' || c == 0x7F;
}

/// The part of a URL between "://" and the path.
std::string_view authorityOf(std::string_view url) {
  const std::size_t slashes = url.find("://");
  if (slashes != std::string_view::npos) url.remove_prefix(slashes + 3);
  return url.substr(0, url.find_first_of("/?#"));
}

}  // namespace

bool holdsCredentials(std::string_view url) {
  if (authorityOf(url).find('@') != std::string_view::npos) return true;
  const std::string_view query = url.substr(std::min(url.find('?'), url.size()));
  return !query.empty() && std::ranges::any_of(split(query.substr(1), '&'), [](auto parameter) {
    return namesSecret(parameter.substr(0, parameter.find('=')));
  });
}

bool holdsPassword(std::string_view text) {
  if (text.find("://") == std::string_view::npos) return false;
  const std::string_view authority = authorityOf(text);
  const std::size_t at = authority.rfind('@');
  if (at == std::string_view::npos || authority.find(' ') < at) return false;
  return authority.find(':') < at && authority[at - 1] != ':';
}

std::optional<std::string> originOf(std::string_view url) {
  const std::string lower = toLower(url);
  const bool secure = lower.starts_with("https://");
  if (!secure && !lower.starts_with("http://")) return std::nullopt;
  if (url.find_first_of(" \\#") != std::string_view::npos) return std::nullopt;
  if (std::ranges::any_of(url, isControl)) return std::nullopt;

  std::string_view host = authorityOf(lower);
  std::uint16_t port = secure ? 443 : 80;
  if (const auto colon = host.rfind(':'); colon != std::string_view::npos && host.back() != ']') {
    const auto [end, error] = std::from_chars(&host[colon] + 1, std::to_address(host.end()), port);
    if (error != std::errc() || end != std::to_address(host.end())) return std::nullopt;
    host = host.substr(0, colon);
  }
  if (host.empty()) return std::nullopt;
  return fmt::format("{}://{}:{}", secure ? "https" : "http", host, port);
}

void refuseWrittenKeys(const Table& table) {
  for (const std::string& name : table.keys()) {
    std::string text;
    if (!namesSecret(name) || !table.read(name, text) || table.unexpanded(name)) continue;
    if (!usesContext(text)) table.report(name, "{}", key_in_manifest);
  }
}

std::map<std::string, std::string> readHeaders(const Table& table) {
  std::map<std::string, std::string> headers;
  for (const std::string& name : table.keys()) {
    std::string value;
    if (!table.read(name, value)) continue;
    if (!isBareKey(replaceAll(name, ".", ""))) {
      table.report(name, "a header's name has only letters, digits, '-', '_' and '.'");
    } else if (std::ranges::any_of(value, isControl)) {
      table.report(name, "a header's value must have no line break or other control character");
    } else {
      headers.emplace(name, std::move(value));
    }
  }
  return headers;
}

}  // namespace mortise::manifest
