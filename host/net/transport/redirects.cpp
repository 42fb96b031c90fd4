#include "net/transport/redirects.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "net/transport/transfer.hpp"
#include "net/transport/transfer_group.hpp"

namespace mortise::net {
namespace {

std::optional<std::string_view> redirectOf(const Response& response) {
  constexpr std::array statuses{301, 302, 303, 307, 308};
  if (std::ranges::find(statuses, response.status) == statuses.end()) return std::nullopt;
  return findHeader(response.headers, "Location");
}

/// A key may be in a header of any name, so the harmless ones are listed.
bool mayBeSecret(const Headers::value_type& header) {
  constexpr std::array harmless{"Accept",       "Accept-Encoding", "Accept-Language",
                                "Content-Type", "Range",           "User-Agent"};
  return std::ranges::none_of(
      harmless, [&](std::string_view name) { return equalsIgnoringCase(name, header.first); });
}

/// Changes a request as a browser would.
void redirect(Request& request, int status, const Url& from, const Url& to) {
  request.url = to.text();
  if (!from.sharesSecretsWith(to)) std::erase_if(request.headers, mayBeSecret);
  if (status == 303 ? request.method != "HEAD" : status < 303 && request.method == "POST") {
    request.method = "GET";
    request.body = {};
    std::erase_if(request.headers, [](const auto& header) {
      return equalsIgnoringCase(header.first, "Content-Type");
    });
  }
}

/// Follows the redirects that start with `response`. libcurl could do it, but would pass
/// `x-api-key` on to other servers, and keep its first choice of proxy.
Response followFrom(Request request, Url url, Response response, const Hop& hop) try {
  for (int count = 0; const auto location = redirectOf(response); ++count) {
    if (count == request.max_redirects) {
      throw TransferError(
          fmt::format("too many redirects: {} sent another after {}", url.server(), count), false);
    }
    Url next = url.follow(std::string(*location));
    redirect(request, response.status, url, next);
    url = std::move(next);
    response = hop(request, url);
  }
  return response;
} catch (const TransferError& error) {
  throw TransferError(error.what(), error.transient(), true);  // the first server had the request
}

}  // namespace

Response sendOnce(const Request& request, const Url& url, const Cancellation& cancellation,
                  const Reader& reader) {
  cancellation.check();
  Transfer transfer(request, url, cancellation, reader);
  perform(transfer);
  return transfer.takeResponse();
}

Response followRedirects(const Request& request, const Hop& hop) {
  Url url(request.url);
  Response response = hop(request, url);
  if (request.max_redirects <= 0 || !redirectOf(response)) return response;
  return followFrom(request, std::move(url), std::move(response), hop);
}

}  // namespace mortise::net
