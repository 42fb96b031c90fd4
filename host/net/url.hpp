// Private to this layer.
#pragma once

#include <string>

#include "net/transport/curl.hpp"

namespace mortise::net {

/// An http or https URL. Any other text is a TransferError, which does not quote it.
class Url {
 public:
  explicit Url(const std::string& text);

  /// Where a Location header leads from here.
  Url follow(const std::string& location) const;

  std::string text() const;
  CURLU* handle() const { return handle_.get(); }

  /// The host and any port: all of a URL that a message may show.
  std::string server() const;

  const std::string& host() const { return host_; }

  /// The scheme's own, if the URL has none.
  std::string port() const { return part(CURLUPART_PORT, CURLU_DEFAULT_PORT); }

  /// The scheme, the host and the port, spelt one way.
  std::string origin() const;

  bool isSecure() const { return secure_; }
  bool isLoopback() const;

  /// Whether what was meant for this URL's server may be sent to `other`.
  bool sharesSecretsWith(const Url& other) const;

 private:
  using Handle = Owned<CURLU, curl_url_cleanup>;

  Url(Handle base, const std::string& text, unsigned flags);
  std::string part(CURLUPart which, unsigned flags = 0) const;

  Handle handle_;
  std::string host_;  ///< in lower case
  bool secure_ = false;
};

}  // namespace mortise::net
