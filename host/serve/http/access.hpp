// Who a request is from.
#pragma once

#include "manifest/secrets/tokens.hpp"
#include "serve/http/http.hpp"

namespace mortise::serve {

/// With no tokens, anyone who gets through may do anything. Throws an HttpError.
manifest::Token authenticate(const RequestHead& head, const std::vector<manifest::Token>& tokens);

/// Throws an HttpError if a browser sent the request for a page of another site.
void checkOrigin(const RequestHead& head);

/// Throws an HttpError unless the request names a loopback address. This stops DNS rebinding, in
/// which a page points its own name at one and so passes `checkOrigin`.
void checkLocalHost(const RequestHead& head);

}  // namespace mortise::serve
