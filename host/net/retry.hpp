#pragma once

#include <optional>

#include "net/http.hpp"

namespace mortise::net {

/// Whether the status, or an `x-should-retry` header, says that another try might work.
bool isTransient(const Response& response);

/// Whether a server may give this status, which is no success, after it has done the work: it
/// failed later, or it sends the client on to the result.
inline bool leavesOutcomeUnknown(int status) {
  return status >= 500 || status == 302 || status == 303;
}

/// The wait that `retry-after-ms` or `Retry-After` asks for, up to a day.
std::optional<Duration> askedDelay(const Headers& headers);

/// How long to wait after `failures` failed tries: what the server's headers ask for, or else half
/// a second, doubling up to eight, less some jitter. Nothing if it asks for over two minutes.
std::optional<Duration> retryDelay(int failures, const Headers& headers = {});

}  // namespace mortise::net
