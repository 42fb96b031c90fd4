// All outgoing HTTP. Any number of threads may send at once, and connections are reused.
#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/concurrency/cancellation.hpp"

namespace mortise::net {

using Headers = std::vector<std::pair<std::string, std::string>>;

/// The value of a header, whatever the letter case of its name.
std::optional<std::string_view> findHeader(const Headers& headers, std::string_view name);

struct Request {
  std::string method = "GET";
  std::string url;  ///< http or https
  Headers headers;
  std::string_view body;

  /// The longest wait for progress, connecting included.
  Duration patience = std::chrono::seconds(30);
  std::size_t max_bytes = 64 * mebibyte;  ///< of the body, once decompressed

  /// With none, a redirect is the response. Headers that may be secret stay with the first server.
  int max_redirects = 0;

  /// If set, nothing is sent to an IP address that it does not pass, and no proxy is used, since
  /// that would hide the address. It is called on any thread, and must neither block nor throw.
  std::function<bool(std::string_view address)> admits;
};

struct Response {
  int status = 0;
  std::string url;  ///< after any redirects
  Headers headers;
  std::string body;  ///< empty if a Reader took it
};

enum class Flow {
  progress,  ///< something of use came, so patience starts again
  waiting,   ///< only keep-alives came
  enough,    ///< hang up; `send` returns as if the body had ended
  finished,  ///< the same, but wait a moment for the body's end, so as to keep the connection
};

/// Takes the body of a 2xx response as it arrives; `head` has its status and headers. It runs on
/// the thread that called `send`. What it throws, `send` throws.
using Reader = std::function<Flow(const Response& head, std::string_view bytes)>;

/// No whole response came. The message names the host and, where there is one, the cure.
class TransferError : public std::runtime_error {
 public:
  TransferError(const std::string& message, bool transient, bool sent = false)
      : std::runtime_error(message), transient_(transient), sent_(sent) {}

  /// Whether another try might work: not after a bad URL or certificate, or too large a body.
  bool transient() const { return transient_; }

  /// Whether the request went out, so that the server may have acted on it.
  bool sent() const { return sent_; }

 private:
  bool transient_;
  bool sent_;
};

/// Any HTTP status is a response. Throws TransferError, or what Cancellation::check throws.
/// Only a GET or a HEAD is ever sent again unasked, when a kept connection turns out to be dead.
Response send(const Request& request, const Cancellation& cancellation, const Reader& reader = {});

/// Percent-encodes all but letters, digits and -._~
std::string escapeUrl(std::string_view text);

/// Where `reference` leads from `base`, as a link would. Throws TransferError.
std::string resolveUrl(const std::string& base, const std::string& reference);

/// Whether `url` is of this machine. Throws TransferError.
bool isLoopbackUrl(const std::string& url);

/// Adds to a URL's path, before any query that it has.
std::string appendPath(std::string_view url, std::string_view path);

}  // namespace mortise::net
