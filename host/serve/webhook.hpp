#pragma once

#include "base/concurrency/periodic_task.hpp"
#include "serve/backend.hpp"

namespace mortise::serve {

/// Posts the messages of the store's outbox, signed as Standard Webhooks says, for as long as it
/// lives. A message leaves the outbox only after a 2xx answer, so it arrives at least once.
class Webhook {
 public:
  /// Throws an Error of kind `usage` if the URL or the secret in the environment will not do.
  Webhook(Backend& backend, std::string url);

 private:
  /// Says how soon to call it again.
  Duration deliverDue(const std::stop_token& stop);

  /// Gives why the message was not taken, if it was not.
  std::optional<std::string> post(const store::Message& message, const std::stop_token& stop) const;

  Backend& backend_;
  std::string url_;
  std::string key_;
  PeriodicTask delivering_;  // last, since it uses the rest at once
};

/// The value of the header `webhook-signature`.
std::string webhookSignature(std::string_view key, std::string_view id, std::int64_t time,
                             std::string_view body);

}  // namespace mortise::serve
