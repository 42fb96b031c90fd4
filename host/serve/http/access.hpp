// Who a request is from.
#pragma once

#include "manifest/secrets/tokens.hpp"
#include "serve/http/http.hpp"

namespace mortise::serve {

/// With no tokens, anyone who gets through may do anything. Throws an HttpError.
manifest::Token authenticate(const RequestHead& head, const std::vector<manifest::Token>& tokens);

/// Throws an HttpError if a browser sent the request for a page of another site.
void checkOrigin(const RequestHead& head);

/// Throws an HttpError unless the request names a loopback address. A page can point its own name
/// at one, and so be of the same origin.
void checkLocalHost(const RequestHead& head);

}  // namespace mortise::serve
