#include "serve/webhook.hpp"

#include <openssl/hmac.h>
#include <openssl/sha.h>

#include <mortise/base64.hpp>

#include "base/concurrency/threads.hpp"
#include "base/log.hpp"
#include "base/system/file.hpp"
#include "net/http.hpp"
#include "serve/http/encoding.hpp"

namespace mortise::serve {
namespace {

constexpr Metric webhook_posts{"webhook_posts_total", "Tries to deliver a webhook's message."};
constexpr std::size_t messages_at_once = 16;
constexpr Duration outbox_interval{250};
constexpr std::chrono::seconds time_to_post{10};
constexpr std::size_t shortest_webhook_key = 24;

std::string webhookKey() {
  constexpr std::string_view prefix = "whsec_";
  std::string secret(trim(environmentVariable("MORTISE_WEBHOOK_SECRET").value_or("")));
  if (secret.starts_with(prefix)) secret.erase(0, prefix.size());
  const std::optional<std::string> key = decodeBase64(secret);
  if (key && key->size() >= shortest_webhook_key) return *key;
  throw Error(
      ErrorKind::usage,
      "--webhook needs a secret of at least {} bytes, in base64, in MORTISE_WEBHOOK_SECRET; "
      "`openssl rand -base64 32` makes one",
      shortest_webhook_key);
}

std::string checkedWebhookUrl(std::string url) {
  if (url.starts_with("https://") || url.starts_with("http://")) return url;
  throw Error(ErrorKind::usage, "--webhook takes a URL that starts with https:// or http://");
}

/// It doubles from a second to ten minutes.
Duration restAfter(std::int64_t tries) {
  return std::chrono::seconds(std::min(1 << std::clamp<std::int64_t>(tries - 1, 0, 10), 600));
}

}  // namespace

std::string webhookSignature(std::string_view key, std::string_view id, std::int64_t time,
                             std::string_view body) {
  const std::string content = fmt::format("{}.{}.{}", id, time, body);
  const std::vector<unsigned char> bytes(content.begin(), content.end());
  std::array<unsigned char, SHA256_DIGEST_LENGTH> code{};
  if (!HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), bytes.data(), bytes.size(),
            code.data(), nullptr)) {
    throw Error(ErrorKind::internal, "OpenSSL cannot sign with HMAC-SHA256");
  }
  return "v1," + encodeBase64(std::string(code.begin(), code.end()));
}

Webhook::Webhook(Backend& backend, std::string url)
    : backend_(backend),
      url_(checkedWebhookUrl(std::move(url))),
      key_(webhookKey()),
      delivering_({.name = "deliver webhooks",
                   .rest = outbox_interval,
                   .at_once = true,
                   .outage_level = LogLevel::error},
                  [this](const std::stop_token& stop) { return deliverDue(stop); }) {}

Duration Webhook::deliverDue(const std::stop_token& stop) {
  bool has_more = false;
  const auto config = backend_.config();
  for (const auto& [name, agent] : config->agents) {
    if (stop.stop_requested()) break;
    const std::vector<store::Message> due =
        backend_.store().takeMessages(name, messages_at_once, 2 * time_to_post);
    has_more |= due.size() == messages_at_once;
    if (due.empty()) continue;
    runTogether(due.size(), [&](std::size_t index) {
      const store::Message& message = due[index];
      const std::optional<std::string> failure = post(message, stop);
      if (failure)
        logWith(LogLevel::warning, "webhook not delivered",
                {{"error", *failure}, {"tries", message.tries}});
      backend_.metrics().count(webhook_posts, {{"outcome", failure ? "failed" : "ok"}});
      backend_.store().settleMessage(
          message, failure ? std::optional(restAfter(message.tries)) : std::nullopt);
    });
  }
  return has_more ? Duration() : outbox_interval;
}

std::optional<std::string> Webhook::post(const store::Message& message,
                                         const std::stop_token& stop) const try {
  const std::string id =
      "msg_" + digest(fmt::format("{} {} {}", message.run, message.epoch, message.body));
  const std::int64_t time =
      std::chrono::floor<std::chrono::seconds>(store::now()).time_since_epoch().count();
  const net::Request request{
      .method = "POST",
      .url = url_,
      .headers = {{"Content-Type", "application/json"},
                  {"webhook-id", id},
                  {"webhook-timestamp", std::to_string(time)},
                  {"webhook-signature", webhookSignature(key_, id, time, message.body)}},
      .body = message.body,
      .max_bytes = mebibyte};
  const int status = net::send(request, Cancellation{stop}.within(time_to_post)).status;
  if (status / 100 == 2) return std::nullopt;
  return fmt::format("the receiver answered {}", status);
} catch (const std::exception& error) {
  return error.what();
}

}  // namespace mortise::serve
