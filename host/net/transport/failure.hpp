// libcurl's faults, in words that a person can act on. Private to this layer.
#pragma once

#include <string_view>

#include "net/http.hpp"
#include "net/transport/curl.hpp"

namespace mortise::net {

struct Failure {
  CURLcode code = CURLE_OK;
  std::string_view detail;  ///< libcurl's own words, if any
  long proxy_status = 0;    ///< a proxy's answer to CONNECT, if any
  bool sent = false;
};

TransferError explain(const Failure& failure, std::string_view server);

/// A descriptor could not be opened, for the reason that the `errno` value gives.
std::string describeShortage(int number);

}  // namespace mortise::net
