#include "net/http.hpp"

#include <mortise/text.hpp>

#include "net/transport/redirects.hpp"

namespace mortise::net {

std::optional<std::string_view> findHeader(const Headers& headers, std::string_view name) {
  for (const auto& [key, value] : headers) {
    if (equalsIgnoringCase(key, name)) return value;
  }
  return std::nullopt;
}

Response send(const Request& request, const Cancellation& cancellation, const Reader& reader) {
  return followRedirects(request, [&](const Request& hop, const Url& url) {
    return sendOnce(hop, url, cancellation, reader);
  });
}

}  // namespace mortise::net
