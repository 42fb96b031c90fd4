#include "model/apis/api_error.hpp"

#include <algorithm>
#include <cctype>
#include <initializer_list>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "net/retry.hpp"

namespace mortise::model {
namespace {

/// More than is ever shown, so that a key is still whole when it is taken out.
constexpr std::size_t max_message_bytes = 16 * kibibyte;

bool holdsAny(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases,
                             [&](auto phrase) { return containsIgnoringCase(text, phrase); });
}

/// The part of a body that has the error's fields, or its text.
const Json& errorIn(const Json& body) {
  const Json& message = body.is_array() && !body.get_array().empty() ? body.get_array()[0] : body;
  const Json& error = field(message, "error");
  return error.is_object() || error.is_string() ? error : message;
}

std::string messageOf(const Json& error) {
  const Json& message = field(error, "message");
  const Json& detail = field(error, "detail");
  const Json& fallback = detail.is_null() ? error : detail;
  std::string words = toText(message.is_null() || message == "" ? fallback : message);
  if (const Json& upstream = field(field(error, "metadata"), "raw"); !upstream.is_null()) {
    words += ": " + toText(upstream);
  }
  return shorten(trim(words), max_message_bytes);
}

/// Gemini asks for a wait in its error's details, as a number of seconds and "s".
std::string_view secondsToWait(const Json& error) {
  for (const Json& detail : arrayField(error, "details")) {
    const std::string_view delay = textField(detail, "retryDelay");
    if (delay.ends_with('s')) return delay.substr(0, delay.size() - 1);
  }
  return {};
}

/// A gateway's or a busy server's words are about itself, whatever they sound like.
bool isAboutServer(const ApiError& fault) {
  return fault.status == 408 || fault.status > 500;
}

bool isAboutRate(std::string_view all) {
  return holdsAny(all, {"rate_limit", "rate limit", "throttl", "per min", "too many requests"});
}

/// "Quota" alone does not count, since servers also say it of a limit for each minute.
bool isAboutMoney(const ApiError& fault, std::string_view all) {
  if (fault.status == 402) return true;
  if (fault.status >= 500) return false;
  if (holdsAny(all, {"insufficient_quota", "spend_limit", "spending limit", "billing_", "recharge",
                     "arrear", "余额"})) {
    return true;
  }
  if (fault.status == 429 && !isAboutRate(all) &&
      (fault.names("balance") || fault.names("credits"))) {
    return true;
  }
  return holdsAny(all, {"balance", "credit", "funds"}) &&
         holdsAny(all, {"insufficient", "too low", "exhausted", "not enough", "out of"});
}

bool isAboutPolicy(const ApiError& fault, std::string_view codes) {
  if (fault.status == 429 || isAboutServer(fault) || isAboutRate(codes)) return false;
  return holdsAny(codes, {"policy", "content_filter", "inspection", "moderation", "safety"}) ||
         holdsAny(fault.what(),
                  {"usage polic", "content polic", "content management polic", "was flagged"});
}

/// Whether it says that what the model would read is more than some limit. Every server has its
/// own sentence for that, but each names the thing and the excess.
bool isAboutLength(const ApiError& fault, std::string_view all) {
  if (fault.status == 413) return true;
  const std::string words = replaceAll(all, "_", " ");
  const bool of_window = holdsAny(
      words, {"context length", "context window", "context size", "context limit", "model length"});
  if (isAboutServer(fault) && !of_window) return false;  // a gateway may pass on its server's words

  const bool of_input =
      of_window || holdsAny(words, {"prompt", "input length", "input token", "input is",
                                    "input too", "input exceed", "`inputs`", "context too",
                                    "conversation is", "sequence length", "of the messages",
                                    "messages are", "request too l", "request is too"});
  // Beside a rate limit, such words mostly mean "wait". No wait helps a request that is too large.
  if (fault.status == 429 || isAboutRate(all)) {
    return of_input && holdsAny(all, {"too large", "too long"});
  }

  const bool of_output = holdsAny(words, {"max tokens", "output tokens", "completion tokens"});
  const bool of_tokens = holdsAny(words, {"tokens", "token limit", "token count"});
  return (of_input || (of_tokens && !of_output)) &&
         holdsAny(words, {"too long", "too large", "too big", "too many", "exceed", "overflow",
                          "longer than", "greater than", "larger than", "more than", "maximum",
                          "reduce", "range of", "not fit", "must have less", "must be <"});
}

/// Whether the server could not parse a call that its model wrote. With a 4xx, the same words are
/// about the history that it was sent.
bool isAboutUnreadableCall(const ApiError& fault, std::string_view all) {
  if (fault.status != 0 && fault.status < 500) return false;
  return holdsAny(all, {"xml syntax error", "failed to parse input"}) ||
         (holdsAny(all, {"pars", "malformed"}) &&
          holdsAny(replaceAll(all, "_", " "), {"tool call", "function call"}));
}

/// `usual` is what the status alone would mean.
ApiErrorKind kindOf(const ApiError& fault, std::string_view codes, ApiErrorKind usual) {
  const std::string all = fmt::format("{} {}", codes, fault.what());
  if (holdsAny(codes, {"tool_use_failed"}) || isAboutUnreadableCall(fault, all)) {
    return ApiErrorKind::bad_call;
  }
  if (isAboutMoney(fault, all) || isAboutPolicy(fault, codes)) return ApiErrorKind::barred;
  if (isAboutLength(fault, all)) return ApiErrorKind::too_long;
  if (fault.status == 429) return usual;
  if (isAboutRate(codes)) return ApiErrorKind::transient;

  if (holdsAny(all, {"does not support tools", "--enable-auto-tool-choice", "requires --jinja",
                     "support tool use"})) {
    return ApiErrorKind::no_tools;
  }
  if (holdsAny(all, {"bound to a different conversation", "in `thinking` block",
                     "in `redacted_thinking` block", "blocks in the latest assistant message",
                     "invalid_encrypted_content", "provided without its required",
                     "items are not persisted", "item with id 'rs_", "corrupted thought signature",
                     "thought signature is not valid"})) {
    return ApiErrorKind::stale;
  }
  return usual;
}

std::string codesOf(const Json& error) {
  return fmt::format("{} {}", textField(error, "code"), textField(error, "type"));
}

ApiError classifyError(const Json& error, int status, bool transient) {
  ApiError fault(ApiErrorKind::permanent, messageOf(error));
  fault.status = status;
  fault.parameter = textField(error, "param");
  fault.generation = shorten(textField(error, "failed_generation"), max_message_bytes);
  fault.kind =
      kindOf(fault, codesOf(error), transient ? ApiErrorKind::transient : ApiErrorKind::permanent);
  if (const std::string_view seconds = secondsToWait(error); !seconds.empty()) {
    fault.kind = ApiErrorKind::transient;
    fault.headers.emplace_back("Retry-After", seconds);
  }
  return fault;
}

bool isWordCharacter(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

}  // namespace

bool ApiError::says(std::string_view phrase) const {
  return containsIgnoringCase(what(), phrase);
}

bool ApiError::names(std::string_view name) const {
  if (name.empty()) return false;
  if (std::string_view(parameter).substr(0, parameter.find('.')) == name) return true;
  const std::string words = " " + toLower(what()) + " ";
  for (auto at = words.find(name, 1); at != std::string::npos; at = words.find(name, at + 1)) {
    if (!isWordCharacter(words[at - 1]) && !isWordCharacter(words[at + name.size()])) return true;
  }
  return false;
}

bool ApiError::saysUnknown() const {
  return holdsAny(what(), {"support", "recogni", "unknown", "not permitted", "not allowed",
                           "deprecated", "unexpected", "cannot both"});
}

bool ApiError::blamesRequest() const {
  // llama.cpp and Ollama answer 500 to an image, to a schema that makes no grammar, and to an
  // order of roles that the chat template refuses.
  if (status == 500) return holdsAny(what(), {"schema", "grammar", "image", "role"});
  return kind == ApiErrorKind::permanent &&
         (status == 400 || status == 422 || status == 0 || (status == 404 && says("image")));
}

ApiError errorFromResponse(const net::Response& response) {
  const auto parsed = tryParseJson(response.body, JsonRules::lenient);
  const Json body = parsed ? *parsed : Json(response.body);
  ApiError fault = classifyError(errorIn(body), response.status, net::isTransient(response));
  fault.headers.insert(fault.headers.begin(), response.headers.begin(), response.headers.end());
  return fault;
}

bool reportsError(const Json& message) {
  if (message.is_array()) return !errorIn(message).is_array();
  return !objectField(message, "error").empty() || !textField(message, "error").empty() ||
         textField(message, "object") == "error" || textField(message, "type") == "error";
}

ApiError errorFromMessage(const Json& message) {
  const Json& error = errorIn(message);
  for (const std::string_view key : {"code", "status", "status_code"}) {
    const std::int64_t number = integerField(error, key).value_or(0);
    if (number < 400 || number > 599) continue;
    const int status = static_cast<int>(number);
    return classifyError(error, status, net::isTransient({.status = status}));
  }
  const bool permanent =
      holdsAny(codesOf(error), {"invalid", "authentication", "permission", "not_found", "billing"});
  return classifyError(error, 0, !permanent);
}

ApiError unreadableReplyError(std::string_view text) {
  if (trim(text).empty()) return {ApiErrorKind::transient, "the reply was empty"};
  return {ApiErrorKind::transient,
          "the reply cannot be read: " + shorten(trim(text), max_message_bytes)};
}

}  // namespace mortise::model
