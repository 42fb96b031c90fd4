// OpenAI's and Anthropic's clients send a request again by themselves after a timeout, with no
// Idempotency-Key. They do count their tries in a header, so a later try can join the first one's
// run.
#pragma once

#include <optional>
#include <string>

#include "serve/http/http.hpp"
#include "store/store.hpp"

namespace mortise::serve {

/// A try that comes later than this after the first is a request of its own.
inline constexpr std::chrono::minutes retry_window{10};

/// 0 for a first try, and nothing if the client does not count.
std::optional<int> retryCountOf(const RequestHead& head);

/// The runs that one request has started, each time that it was sent afresh. Their ids follow from
/// the request, the time and their order, so any replica finds them, and nothing else is stored.
class Tries {
 public:
  /// `request` has all that must be the same: the token, the scope and the body.
  Tries(store::Store& store, std::string_view request);

  /// The id of the latest such run, if it began within the window.
  std::optional<std::string> latest() const;

  /// The id for one more. Another request may take it first.
  std::string next() const;

 private:
  std::string idOf(std::int64_t period, std::int64_t position) const;
  std::int64_t countIn(std::int64_t period) const;

  store::Store& store_;
  std::string digest_;
  std::int64_t period_;  // the number of windows since 1970
};

}  // namespace mortise::serve
