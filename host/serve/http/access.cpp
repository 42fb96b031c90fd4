#include "serve/http/access.hpp"

#include <arpa/inet.h>

#include <mortise/text.hpp>

namespace mortise::serve {
namespace {

/// Compares in constant time, so that timing does not reveal how much of `given` is right.
bool isKey(std::string_view given, std::string_view key) {
  std::size_t difference = given.size() ^ key.size();
  for (std::size_t index = 0; index < given.size(); ++index) {
    difference |= static_cast<unsigned char>(given[index] ^ key[index % key.size()]);
  }
  return difference == 0;
}

bool namesLoopback(std::string_view host) {
  const std::size_t colon = host.rfind(':');
  const std::string name = toLower(host.ends_with(']') ? host : host.substr(0, colon));
  in_addr address{};
  return name == "localhost" || name == "[::1]" ||
         (name.starts_with("127.") && inet_pton(AF_INET, name.c_str(), &address) == 1);
}

}  // namespace

manifest::Token authenticate(const RequestHead& head, const std::vector<manifest::Token>& tokens) {
  using manifest::Right;
  if (tokens.empty()) {
    return {.name = "local",
            .scope = "*",
            .can = {Right::run, Right::read, Right::approve, Right::call, Right::erase}};
  }
  constexpr std::string_view scheme = "Bearer ";
  const std::string_view header = head.header("Authorization");
  if (!equalsIgnoringCase(header.substr(0, scheme.size()), scheme)) {
    throw HttpError(401, "unauthorized", "send a token, as `Authorization: Bearer TOKEN`");
  }
  for (const manifest::Token& token : tokens) {
    if (isKey(trim(header.substr(scheme.size())), token.key)) return token;
  }
  throw HttpError(401, "unauthorized", "this token is not known here");
}

void checkOrigin(const RequestHead& head) {
  const std::string origin = toLower(head.header("Origin"));
  const std::string host = toLower(head.header("Host"));
  if (origin.empty() || origin == "http://" + host || origin == "https://" + host) return;
  throw HttpError(403, "forbidden", "a page of another origin may not use this service");
}

void checkLocalHost(const RequestHead& head) {
  const std::string_view host = head.header("Host");
  if (host.empty() || namesLoopback(host)) return;  // a browser always sends one
  throw HttpError(403, "forbidden",
                  "with no tokens, the Host must be localhost or a loopback address; to serve any "
                  "other, start the service with --tokens");
}

}  // namespace mortise::serve
