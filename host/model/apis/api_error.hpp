// Why one try at a request failed, read from any server's way of saying it.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include <mortise/json.hpp>

#include "net/http.hpp"

namespace mortise::model {

enum class ApiErrorKind {
  transient,  ///< another try might work
  permanent,  ///< the same request would fail again
  barred,     ///< by a content policy or an empty account, so any request would fail
  too_long,   ///< for the context window
  no_tools,   ///< the model has none
  bad_call,   ///< the server checked a call itself, and refused it
  stale,      ///< reasoning in the history no longer fits what comes before it
};

/// It never leaves this layer, since its text may hold the key.
struct ApiError : std::runtime_error {
  ApiError(ApiErrorKind fault_kind, const std::string& words)
      : std::runtime_error(words), kind(fault_kind) {}

  ApiErrorKind kind;
  int status = 0;          ///< of HTTP, or given by an error inside a reply; 0 if there is none
  std::string parameter;   ///< the one that the server blames
  std::string generation;  ///< for a bad call, what the model wrote
  net::Headers headers;

  /// Whether the server's words hold `phrase`, in any letter case.
  bool says(std::string_view phrase) const;

  /// Whether the server blames `name`, or has it as a whole word in its message.
  bool names(std::string_view name) const;

  /// Whether the server says that it does not know or does not support something.
  bool saysUnknown() const;

  /// Whether the request itself is at fault, so that another form of it might work.
  bool blamesRequest() const;
};

/// The error in a response whose status is not 2xx.
ApiError errorFromResponse(const net::Response& response);

/// Whether a message that came with a good status reports an error.
bool reportsError(const Json& message);
ApiError errorFromMessage(const Json& message);

/// The error for a body that came with a good status, but is no reply. It is transient.
ApiError unreadableReplyError(std::string_view text);

}  // namespace mortise::model
