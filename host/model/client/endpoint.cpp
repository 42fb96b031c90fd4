#include "model/client/endpoint.hpp"

#include <mortise/text.hpp>

#include "base/log.hpp"
#include "base/system/file.hpp"
#include "manifest/secrets/masking.hpp"
#include "model/apis/chat.hpp"
#include "model/apis/wire.hpp"
#include "model/model.hpp"
#include "net/retry.hpp"

namespace mortise::model {
namespace {

constexpr std::size_t max_reply_bytes = 64 * mebibyte;
constexpr std::size_t max_quoted_bytes = 1000;

/// `timeout` is for silence, which a server that dribbles never keeps.
constexpr int timeouts_in_reply = 30;

net::Response sendWithin(Duration longest, const net::Request& request,
                         const Cancellation& cancellation, const net::Reader& reader) try {
  return net::send(request, cancellation.within(longest), reader);
} catch (const Error& error) {
  if (error.kind() != ErrorKind::cancelled || cancellation.requested()) throw;
  throw net::TransferError(fmt::format("the reply took over {}, which is {} times its `timeout`",
                                       formatDuration(longest), timeouts_in_reply),
                           true);
}

const Api& apiOf(manifest::Api api) {
  switch (api) {
    case manifest::Api::openai_responses:
      return responsesApi();
    case manifest::Api::anthropic:
      return anthropicApi();
    case manifest::Api::openai_chat:
    case manifest::Api::scripted:  // its requests are made only to be measured
      break;
  }
  return chatApi();
}

std::string originOf(const manifest::ModelSettings& settings, const Api& api) {
  return plainId(fmt::format("{}{} {}", settings.url.substr(0, settings.url.find('?')), api.path(),
                             settings.name));
}

}  // namespace

Endpoint::Endpoint(manifest::ModelSettings settings, Transport transport)
    : settings_(std::move(settings)),
      transport_(std::move(transport)),
      api_(apiOf(settings_.api)),
      known_quirks_(api_.knownQuirks(settings_)),
      origin_(originOf(settings_, api_)),
      headers_(settings_.headers.begin(), settings_.headers.end()) {
  if (transport_) settings_.stream = false;
  const std::string key(trim(environmentVariable(settings_.key_env).value_or("")));
  has_key_ = !key.empty();
  secrets_ = manifest::secretsOf(settings_);

  net::Headers usual = api_.headers(key);
  usual.emplace_back("Content-Type", "application/json");
  for (auto& header : usual) {
    if (!net::findHeader(headers_, header.first)) headers_.push_back(std::move(header));
  }
}

Capabilities Endpoint::capabilities(const Cancellation& cancellation) const {
  const bool in_process = transport_ || settings_.api == manifest::Api::scripted;
  const bool vendor = has_key_ && settings_.url.starts_with("https:");
  return in_process || vendor ? Capabilities() : probe_.ask(*this, cancellation);
}

std::string Endpoint::post(std::string_view path, std::string_view body,
                           const Cancellation& cancellation, const net::Reader& reader,
                           std::string_view run, std::string_view purpose) const {
  net::Request request{.method = "POST",
                       .url = net::appendPath(settings_.url, path),
                       .headers = headers_,
                       .body = body,
                       .patience = settings_.timeout,
                       .max_bytes = max_reply_bytes};
  if (!purpose.empty()) request.headers.emplace_back("X-Mortise-Purpose", purpose);
  try {
    if (transport_) {
      std::string whole = transport_({path, body, settings_.timeout, run, purpose}, cancellation);
      if (reader) reader({.status = 200}, whole);
      return whole;
    }
    net::Response response =
        sendWithin(timeouts_in_reply * settings_.timeout, request, cancellation, reader);
    if (response.status / 100 != 2) throw errorFromResponse(response);
    return std::move(response.body);
  } catch (const net::TransferError& error) {
    throw ApiError(error.transient() ? ApiErrorKind::transient : ApiErrorKind::permanent,
                   error.what());
  }
}

void Endpoint::awaitRetry(const ApiError& fault, int failures, const Listener& listener,
                          const Cancellation& cancellation) const {
  const std::string reason = describe(fault);
  if (fault.kind == ApiErrorKind::barred) {
    throw BarredError(fmt::format("the model {} failed: {}", settings_.name, reason));
  }
  if (fault.kind != ApiErrorKind::transient) {
    throw Error(ErrorKind::model, "the model {} failed: {}{}", settings_.name, reason,
                adviceFor(fault));
  }
  const std::optional<Duration> wait = net::retryDelay(failures, fault.headers);
  if (!wait) {
    throw Error(ErrorKind::outage, "the model {} asks for too long a wait: {}", settings_.name,
                reason);
  }
  if (failures > settings_.retries) {
    throw Error(ErrorKind::outage, "the model {} failed after {} {}: {}", settings_.name, failures,
                failures == 1 ? "try" : "tries", reason);
  }
  logAt(LogLevel::info, "trying the model {} again in {}: {}", settings_.name,
        formatDuration(*wait), reason);
  if (listener.retry) listener.retry(reason, *wait);
  if (!cancellation.sleep(*wait)) cancellation.check();
}

std::string Endpoint::describe(const ApiError& fault) const {
  std::string words = shorten(mendUtf8(withoutSecrets(fault.what())), max_quoted_bytes);
  if (fault.status == 0) return words;
  return fmt::format("HTTP {}{}{}", fault.status, words.empty() ? "" : ": ", words);
}

std::string Endpoint::withoutSecrets(std::string_view text) const {
  return manifest::withoutSecrets(std::string(text), secrets_);
}

std::string Endpoint::adviceFor(const ApiError& fault) const {
  if (fault.kind == ApiErrorKind::too_long) {
    return "; nothing more can be trimmed, so shorten the task or the instructions, or offer fewer "
           "tools";
  }
  if (fault.kind == ApiErrorKind::no_tools)
    return R"(; set tool_protocol = "auto" or "constrained")";
  if (fault.status == 401 && settings_.key_env.empty()) {
    return "; set key_env to the name of the variable that holds the key";
  }
  if (fault.status == 401) {
    return fmt::format("; {} {}", settings_.key_env, has_key_ ? "holds the key" : "is not set");
  }
  if (fault.status / 100 == 3) return "; redirects are not followed, so correct the model's url";
  if (fault.status == 404) return "; check the model's name, and that its url includes /v1";
  return {};
}

}  // namespace mortise::model
