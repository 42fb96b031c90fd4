#include "net/url.hpp"

#include <new>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "base/percent.hpp"
#include "base/words.hpp"
#include "net/http.hpp"

namespace mortise::net {

Url::Url(const std::string& text) : Url(Handle(curl_url()), text, 0) {}

Url::Url(Handle base, const std::string& text, unsigned flags) : handle_(std::move(base)) {
  if (!handle_) throw std::bad_alloc();
  const CURLUcode fault = text.find('\0') == std::string::npos
                              ? curl_url_set(handle(), CURLUPART_URL, text.c_str(), flags)
                              : CURLUE_MALFORMED_INPUT;
  if (fault != CURLUE_OK && fault != CURLUE_BAD_SCHEME && fault != CURLUE_UNSUPPORTED_SCHEME) {
    throw TransferError(fmt::format("the URL is not valid ({}); write it as http://host:port/path, "
                                    "with no spaces",
                                    curl_url_strerror(fault)),
                        false);
  }
  const std::string scheme = fault == CURLUE_OK ? part(CURLUPART_SCHEME) : "";
  secure_ = scheme == "https";
  if (!secure_ && scheme != "http") {
    throw TransferError("the URL must start with http:// or https://", false);
  }
  host_ = toLower(part(CURLUPART_HOST));
}

Url Url::follow(const std::string& location) const {
  try {
    return {Handle(curl_url_dup(handle())), location, CURLU_ALLOW_SPACE | CURLU_URLENCODE};
  } catch (const TransferError& error) {
    throw TransferError(fmt::format("{} sent a bad redirect: {}", server(), error.what()), false);
  }
}

std::string Url::text() const {
  return part(CURLUPART_URL);
}

std::string Url::server() const {
  const std::string port = part(CURLUPART_PORT);
  return port.empty() ? host_ : host_ + ":" + port;
}

std::string Url::origin() const {
  const std::string_view host(host_.data(), host_.find_last_not_of('.') + 1);
  return fmt::format("{}://{}:{}", secure_ ? "https" : "http", host, port());
}

bool Url::isLoopback() const {
  std::string_view host = host_;
  if (host.ends_with('.')) host.remove_suffix(1);
  if (host.starts_with("127.")) return host.find_first_not_of("0123456789.") == std::string::npos;
  // Servers print 0.0.0.0 and [::] as their address, and a connection to either stays on the
  // machine.
  return host == "localhost" || host.ends_with(".localhost") || host == "[::1]" ||
         host == "0.0.0.0" || host == "[::]";
}

bool Url::sharesSecretsWith(const Url& other) const {
  if (host_ != other.host_) return false;
  if (secure_ == other.secure_) return port() == other.port();
  return other.secure_ && port() == "80" && other.port() == "443";
}

std::string Url::part(CURLUPart which, unsigned flags) const {
  char* text = nullptr;
  curl_url_get(handle(), which, &text, flags);
  const Owned<char, curl_free> owned(text);
  return text ? text : "";
}

std::string escapeUrl(std::string_view text) {
  return percentEncoded(text, [](char c) { return isAmong(c, "-._~"); });
}

std::string resolveUrl(const std::string& base, const std::string& reference) {
  return Url(base).follow(reference).text();
}

bool isLoopbackUrl(const std::string& url) {
  return Url(url).isLoopback();
}

std::string appendPath(std::string_view url, std::string_view path) {
  std::string_view start = url.substr(0, url.find_first_of("?#"));
  const std::string_view query = url.substr(start.size());
  while (start.ends_with('/')) start.remove_suffix(1);
  if (path.starts_with('/')) path.remove_prefix(1);
  return path.empty() ? std::string(url) : fmt::format("{}/{}{}", start, path, query);
}

}  // namespace mortise::net
