#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "model/apis/api.hpp"
#include "model/client/probe.hpp"
#include "model/client/transport.hpp"
#include "model/request.hpp"

namespace mortise::model {

/// A model's server: where it is, the key, and how failures are retried and reported.
class Endpoint {
 public:
  explicit Endpoint(manifest::ModelSettings settings, Transport transport = {});

  const manifest::ModelSettings& settings() const { return settings_; }
  const Api& api() const { return api_; }
  Quirks knownQuirks() const { return known_quirks_; }
  const net::Headers& headers() const { return headers_; }

  /// What the server says of the model. A vendor's own service is not asked, since it reports
  /// what it cannot do.
  Capabilities capabilities(const Cancellation& cancellation) const;

  /// Tells this server and model from others, and gives away nothing of the URL.
  const std::string& origin() const { return origin_; }

  /// Gives the body, unless `reader` took it. Throws an ApiError unless the status is 2xx.
  std::string post(std::string_view path, std::string_view body, const Cancellation& cancellation,
                   const net::Reader& reader = {}, std::string_view run = {},
                   std::string_view purpose = {}) const;

  /// Waits until it is time for another try, or throws the Error that ends the request.
  void awaitRetry(const ApiError& fault, int failures, const Listener& listener,
                  const Cancellation& cancellation) const;

  /// The status and the server's words, short and without secrets.
  std::string describe(const ApiError& fault) const;

  std::string withoutSecrets(std::string_view text) const;

 private:
  std::string adviceFor(const ApiError& fault) const;

  manifest::ModelSettings settings_;
  Transport transport_;  // empty for HTTP
  const Api& api_;
  Quirks known_quirks_;
  std::string origin_;
  bool has_key_ = false;
  net::Headers headers_;
  std::vector<std::string> secrets_;
  Probe probe_;
};

}  // namespace mortise::model
