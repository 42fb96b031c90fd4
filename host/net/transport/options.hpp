// A request, and the user's environment, as options of libcurl. Private to this layer.
#pragma once

#include "net/http.hpp"
#include "net/transport/curl.hpp"
#include "net/url.hpp"

namespace mortise::net {

/// The handle borrows `url`, the request's body and the list that is returned. Throws TransferError
/// if the method or a header cannot be sent as it is.
[[nodiscard]] HeaderList setOptions(CURL* handle, const Request& request, const Url& url);

}  // namespace mortise::net
