#include "model/client/probe.hpp"

#include <algorithm>

#include <mortise/text.hpp>

#include "model/client/endpoint.hpp"

namespace mortise::model {
namespace {

/// A server may be restarted with another model or window, and a host can outlive that.
constexpr Duration answer_lifetime = std::chrono::minutes(1);

constexpr Duration question_patience = std::chrono::seconds(5);

/// The smallest that an Ollama has had by default. Old ones do not say which is in force.
constexpr std::int64_t old_ollama_window = 2048;

std::optional<std::int64_t> windowIn(const Json& json, std::string_view key) {
  const std::optional<std::int64_t> tokens = integerField(json, key);
  return tokens > 0 ? tokens : std::nullopt;
}

/// A server's own routes stand beside `/v1`, not under it.
std::string withoutVersion(std::string_view url) {
  std::string_view path = url.substr(0, url.find_first_of("?#"));
  const std::string_view query = url.substr(path.size());
  while (path.ends_with('/')) path.remove_suffix(1);
  if (path.ends_with("/v1")) path.remove_suffix(3);
  return std::string(path).append(query);
}

/// One round of requests to a server. `ollama`, `llamaCpp` and `vllm` each give nothing if the
/// server is of another kind.
class ProbeRound {
 public:
  ProbeRound(const Endpoint& endpoint, const Cancellation& cancellation)
      : endpoint_(endpoint),
        settings_(endpoint.settings()),
        cancellation_(cancellation),
        root_(withoutVersion(settings_.url)) {}

  /// Whether the server was not ready, so that it should be asked again before the next request.
  bool shouldRepeat() const { return should_repeat_; }

  std::optional<Capabilities> ollama() {
    const std::string model = writeJson(JsonObject{{"model", settings_.name}});
    const Json shown = fetch(root_, "/api/show", model);
    if (!findField(shown, "capabilities") && !findField(shown, "model_info")) return std::nullopt;

    const std::vector<std::string> abilities = textsField(shown, "capabilities");
    Capabilities found{.lacks_tools =
                           !abilities.empty() && std::ranges::count(abilities, "tools") == 0};
    if (findField(shown, "remote_host")) return found;  // it only passes requests on

    // Only a loaded model has a window. A request with no prompt loads it and generates nothing.
    fetch(root_, "/api/generate", model, settings_.timeout);
    const Json running = fetch(root_, "/api/ps");
    for (const Json& loaded : arrayField(running, "models")) {
      const std::string_view name = textField(loaded, findField(loaded, "name") ? "name" : "model");
      if (equalsIgnoringCase(name, settings_.name) ||
          equalsIgnoringCase(name, settings_.name + ":latest")) {
        found.window = windowIn(loaded, "context_length")
                           .value_or(settings_.context_tokens.value_or(old_ollama_window));
      }
    }
    found.cuts_prompts = true;
    should_repeat_ |= !found.window;
    return found;
  }

  std::optional<Capabilities> llamaCpp() {
    const Json properties = fetch(root_, "/props");
    const Json& template_caps = field(properties, "chat_template_caps");
    const Json& generation = field(properties, "default_generation_settings");
    if (template_caps.is_null() && generation.is_null()) return std::nullopt;
    return Capabilities{.lacks_tools = field(template_caps, "supports_tools") == false,
                        .window = windowIn(generation, "n_ctx")};
  }

  std::optional<Capabilities> vllm() {
    const Json listing = fetch(settings_.url, "/models");
    const auto entry = [&](std::string_view id) -> Json {
      const JsonArray& models = arrayField(listing, "data");
      const auto* found = std::ranges::find_if(
          models, [&](const Json& each) { return textField(each, "id") == id; });
      return found == models.end() ? Json() : *found;
    };
    const Json model = entry(settings_.name);
    std::optional<std::int64_t> window = windowIn(model, "max_model_len");
    // An adapter has the window of the model that it adapts.
    if (!window) window = windowIn(entry(textField(model, "parent")), "max_model_len");
    return window ? std::optional(Capabilities{.window = window}) : std::nullopt;
  }

 private:
  /// Gives null unless the answer is JSON with a good status.
  Json fetch(std::string_view base, std::string_view path, std::string_view body = {},
             Duration patience = question_patience) {
    if (unreachable_) return nullptr;
    try {
      const net::Response response = net::send({.method = body.empty() ? "GET" : "POST",
                                                .url = net::appendPath(base, path),
                                                .headers = endpoint_.headers(),
                                                .body = body,
                                                .patience = std::min(patience, settings_.timeout)},
                                               cancellation_);
      should_repeat_ |= response.status == 503;  // as llama.cpp answers while it loads a model
      if (response.status / 100 != 2) return nullptr;
      return tryParseJson(response.body, JsonRules::lenient).value_or(nullptr);
    } catch (const net::TransferError& error) {
      // A server that took the question and hung up is there, and would do the same again.
      unreachable_ = !error.sent();
      should_repeat_ |= unreachable_;
      return nullptr;
    }
  }

  const Endpoint& endpoint_;
  const manifest::ModelSettings& settings_;
  const Cancellation& cancellation_;
  std::string root_;
  bool unreachable_ = false;
  bool should_repeat_ = false;
};

}  // namespace

Capabilities Probe::ask(const Endpoint& endpoint, const Cancellation& cancellation) const {
  const auto began = Clock::now();
  if (const std::scoped_lock lock(mutex_); began < fresh_until_) return known_;

  const CancellableMutex::Lock asking = asking_.lock(cancellation);
  if (!asking) cancellation.check();
  // Even an answer that is to be asked for again serves those who waited for it. Otherwise they
  // would find out one after another that a server is down.
  if (const std::scoped_lock lock(mutex_); began < fresh_until_) return known_;

  ProbeRound round(endpoint, cancellation);
  std::optional<Capabilities> found = round.ollama();
  if (!found) found = round.llamaCpp();
  if (!found) found = round.vllm();

  const std::scoped_lock lock(mutex_);
  if (found) known_ = *found;  // silence may only mean that the server is busy
  fresh_until_ = Clock::now() + (round.shouldRepeat() ? Duration() : answer_lifetime);
  return known_;
}

}  // namespace mortise::model
