#include "net/transport/failure.hpp"

#include <cerrno>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "net/retry.hpp"

namespace mortise::net {
namespace {

struct Advice {
  bool transient = true;
  std::string_view cure;
};

Advice adviseOn(const Failure& failure) {
  if (failure.proxy_status >= 300) {
    const Response refusal{.status = static_cast<int>(failure.proxy_status)};
    return {isTransient(refusal), "the proxy refused; check https_proxy and no_proxy"};
  }
  switch (failure.code) {
    case CURLE_COULDNT_RESOLVE_HOST:
      return {true, "check the URL and the network"};
    case CURLE_COULDNT_RESOLVE_PROXY:
      return {true, "check http_proxy, https_proxy and all_proxy"};
    case CURLE_COULDNT_CONNECT:
      return {true, "check the URL, and that the server is running"};
    case CURLE_PEER_FAILED_VERIFICATION:
      return {false, "if a private authority signed its certificate, name that in SSL_CERT_FILE"};
    case CURLE_SSL_CACERT_BADFILE:
      return {false, "check CURL_CA_BUNDLE, SSL_CERT_FILE and SSL_CERT_DIR"};
    case CURLE_SSL_CONNECT_ERROR:
      if (!containsIgnoringCase(failure.detail, "wrong version number")) return {};
      return {false, "it does not speak TLS, so try http://"};
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_WEIRD_SERVER_REPLY:
      return {false, "check that an HTTP server is on that port"};
    case CURLE_URL_MALFORMAT:
    case CURLE_BAD_CONTENT_ENCODING:
    case CURLE_NOT_BUILT_IN:
    case CURLE_OUT_OF_MEMORY:  // also its word for a header that is too long
      return {.transient = false};
    default:
      return {};
  }
}

/// libcurl sometimes quotes a URL, such as a proxy's, with its password or its query.
std::string_view safeDetail(const Failure& failure) {
  const bool unsafe = failure.detail.find_first_of("@?") != std::string_view::npos;
  return unsafe || failure.detail.empty() ? curl_easy_strerror(failure.code) : trim(failure.detail);
}

}  // namespace

TransferError explain(const Failure& failure, std::string_view server) {
  const Advice advice = adviseOn(failure);
  const std::string message =
      fmt::format("{} {}: {}{}{}", failure.sent ? "no whole response from" : "cannot reach", server,
                  safeDetail(failure), advice.cure.empty() ? "" : "; ", advice.cure);
  return {message, advice.transient, failure.sent};
}

std::string describeShortage(int number) {
  return describeErrno(number) + (number == EMFILE ? "; raise the limit with ulimit -n" : "");
}

}  // namespace mortise::net
