#include "run/services/services.hpp"

#include <algorithm>

#include <mortise/text.hpp>

#include "base/log_fields.hpp"
#include "net/http.hpp"
#include "run/services/http_service.hpp"
#include "run/services/notes.hpp"

namespace mortise::run {
namespace {

using loader::Outcome;

Json withMessageMasked(Json input, const manifest::Secrets& secrets) {
  if (const Json* message = findField(input, "message"); message && message->is_string()) {
    input.get_object()["message"] = manifest::withoutSecrets(toText(*message), secrets);
  }
  return input;
}

}  // namespace

Outcome RunServices::request(std::string_view operation, const Json& input) {
  if (operation == "context") return Outcome::ofJson(context());
  const manifest::Secrets& secrets = caller_.run->secrets();
  if (operation == "progress") {
    auto progress = decodeJson<Progress>(withMessageMasked(input, secrets));
    if (caller_.withholds_progress) progress.message = {};
    caller_.run->emit(caller_.key, std::move(progress));
    return {};
  }
  const LogFields in_log({{"run", caller_.run->id()}});
  if (operation != "log") return BasicServices::request(operation, input);
  return BasicServices::request(operation, withMessageMasked(input, secrets));
}

JsonObject RunServices::context() const {
  const RunHandle& run = *caller_.run;
  return {{"run", run.id()},
          {"scope", run.request().scope},
          {"user", run.request().user},
          {"conversation", run.request().conversation},
          {"agent", caller_.agent->manifest().name},
          {"values", run.request().context},
          {"key", run.id() + '/' + caller_.key}};
}

Outcome CallServices::request(std::string_view operation, const Json& input) {
  try {
    if (operation == "context") return timedContext();
    if (operation == "notes") return notes(input);
    if (operation == "embed") return embed(input);
    if (operation == "http") return http(input);
    if (operation == "uncache") return performUncache(input, scope());
    return RunServices::request(operation, input);
  } catch (const net::TransferError& error) {
    return Outcome::failure(error.transient() ? loader::Status::transient : loader::Status::failed,
                            error.what());
  } catch (const Error& error) {
    const bool transient = error.kind() == ErrorKind::outage || error.kind() == ErrorKind::store;
    return Outcome::failure(transient ? loader::Status::transient : loader::Status::failed,
                            error.what());
  }
}

Outcome CallServices::http(const Json& input) {
  const std::string method = toLower(textField(input, "method"));
  const bool may_write =
      !caller().safe_to_repeat && !method.empty() && method != "get" && method != "head";
  try {
    Outcome outcome = performHttp(input, scope(), caller().cancellation);
    if (may_write && integerField(outcome.json(), "status") >= 500) in_doubt_ = true;
    return outcome;
  } catch (const net::TransferError& error) {
    if (may_write && error.sent()) in_doubt_ = true;
    throw;
  }
}

Outcome CallServices::timedContext() const {
  JsonObject json = context();
  json["time_left_ms"] = std::max(-since(caller().cancellation.deadline), Duration(0)).count();
  return Outcome::ofJson(json);
}

Outcome CallServices::notes(const Json& input) const {
  JsonArray items;
  for (const Json& step : arrayField(input, "items")) {
    const auto item = decodeJson<abi::NoteItem>(step);
    items.push_back(encodeJson(performNoteStep(caller().run->notes(), noteSpace(), item)));
  }
  return Outcome::ofJson(JsonObject{{"items", std::move(items)}});
}

Outcome CallServices::embed(const Json& input) const {
  const std::string_view role =
      findField(input, "model") ? textField(input, "model") : "embeddings";
  const model::Model* model = caller().agent->findModel(role);
  if (!model) {
    return Outcome::failure(loader::Status::unsupported,
                            fmt::format("the agent has no [models.{}]", role));
  }
  JsonArray vectors;
  for (const auto& vector : model->embed(textsField(input, "texts"), caller().cancellation)) {
    vectors.push_back(JsonArray(vector.begin(), vector.end()));
  }
  return Outcome::ofJson(
      JsonObject{{"model", model->settings().name}, {"vectors", std::move(vectors)}});
}

}  // namespace mortise::run
