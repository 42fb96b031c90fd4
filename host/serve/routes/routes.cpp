#include "serve/routes/routes.hpp"

#include <algorithm>

#include <mortise/text.hpp>

#include "base/percent.hpp"
#include "serve/http/access.hpp"
#include "serve/http/encoding.hpp"
#include "serve/routes/shapes.hpp"
#include "serve/telemetry/json_log.hpp"
#include "types/validate/repair.hpp"

namespace mortise::serve {
namespace {

constexpr Metric http_requests{"http_requests_total", "Requests; status 0 if the client left."};
constexpr Metric http_time{"http_request_duration_seconds", "Time to the end of the answer."};

/// What stands for each placeholder of `pattern` in `path`, or nothing if it does not fit.
std::optional<std::vector<std::string>> matchPath(std::string_view pattern, std::string_view path) {
  std::vector<std::string> values;
  for (std::size_t at = 0; (at = pattern.find('{')) != std::string_view::npos;) {
    if (!path.starts_with(pattern.substr(0, at))) return std::nullopt;
    const std::string_view step = path.substr(at, path.find('/', at) - at);
    const std::string& plain = values.emplace_back(percentDecoded(step));
    if (step.empty() || printable(plain) != plain) return std::nullopt;
    path.remove_prefix(at + step.size());
    pattern.remove_prefix(pattern.find('}') + 1);
  }
  return pattern == path ? std::optional(std::move(values)) : std::nullopt;
}

const Route& findRoute(Call& call, std::string_view path) {
  std::vector<std::string> methods;
  for (const Route& route : routes()) {
    auto values = matchPath(route.path, path);
    if (!values) continue;
    values->resize(2);
    call.id = std::move(values->front());
    call.file = std::move(values->back());
    if (route.method == call.exchange.head().method) return route;
    methods.emplace_back(route.method);
  }
  if (methods.empty()) {
    throw Error(ErrorKind::not_found, "there is no route {}; /openapi.json lists them",
                shorten(path, 200));
  }
  call.exchange.setHeader("Allow", join(methods, ", "));
  throw HttpError(405, "usage", "this route takes " + join(methods, " or "));
}

Json checked(Json value, const types::Faults& faults, const types::Type& type,
             std::string_view what) {
  if (!faults.empty()) {
    throw Error(ErrorKind::usage, "the {} is invalid:\n{}", what, types::describe(faults));
  }
  types::fillDefaults(type, value);
  return value;
}

Json readQuery(const types::Type& type, std::string_view query) {
  JsonObject texts;
  for (const auto& [name, value] : readPairs(replaceAll(query, "+", "%20"), '&')) {
    texts[name] = value;
  }
  // Repair is what turns "10" into a number.
  types::Reading reading = types::readValue(type, writeJson(texts), types::Repair::on);
  return checked(std::move(reading.value), reading.faults, type, "query");
}

/// Many clients send null for what they leave out. Only a `result` can really be null.
void dropNulls(JsonObject& fields) {
  for (auto* member = fields.begin(); member != fields.end();) {
    const bool absent = member->value().is_null() && member->key() != "result";
    member = absent ? fields.erase(member) : std::next(member);
  }
}

Json readBody(const types::Type& type, std::string_view text) try {
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  Json value = trim(text).empty() ? Json(JsonObject()) : parseJson(text);
  if (value.is_object()) dropNulls(value.get_object());
  const types::Faults faults = types::validate(type, value);
  return checked(std::move(value), faults, type, "body");
} catch (const JsonError& error) {
  throw Error(ErrorKind::usage, "the body is not JSON: {}", error.what());
}

void admit(Call& call, const Route& route, std::string_view query) {
  if (!route.access.open) call.caller = authenticate(call.exchange.head(), call.config->tokens);
  if (!route.access.rights.empty()) call.needAnyOf(route.access.rights);
  if (!route.access.open) {
    call.place =
        call.backend.requestPlaces().take(call.caller.hasEveryScope() ? "" : call.caller.scope);
  }
  if (!route.form.query.empty()) call.query = readQuery(shapeNamed(route.form.query), query);
  if (!route.form.body.empty()) {
    call.body = readBody(shapeNamed(route.form.body), call.exchange.body());
  }
}

void answerFailure(const Call& call) {
  const auto [status, body, retry_after] = call.explainFailure();
  Exchange& exchange = call.exchange;
  if (exchange.status() != 0) {
    exchange.stream(sentEvent("error", writeJson(body)));
    return;
  }
  if (status == 401) exchange.setHeader("WWW-Authenticate", "Bearer");
  if (status == 429 || status == 503)
    exchange.setHeader("Retry-After", std::to_string(retry_after.count()));
  // OpenAI's clients would send the request again, and so start a second run.
  if (!call.run_id.empty() && exchange.head().header("Idempotency-Key").empty()) {
    exchange.setHeader("X-Should-Retry", "false");
  }
  exchange.answerJson(body, status);
}

void recordRequest(const Call& call, const Route* route, Duration took) {
  const int status = call.exchange.status();
  const std::string name = route ? fmt::format("{} {}", route->method, route->path) : "(none)";
  call.backend.metrics().count(http_requests,
                               {{"route", name}, {"status", fmt::to_string(status)}});
  call.backend.metrics().observe(http_time, {{"route", name}}, took);

  JsonObject fields{{"route", name}, {"status", status}, {"ms", took.count()}};
  if (!call.caller.name.empty()) fields["token"] = call.caller.name;
  if (!call.run_id.empty()) fields["run"] = call.run_id;
  const bool only_looked = route && route->method == "GET" && status < 400;
  logWith(only_looked ? LogLevel::debug : LogLevel::info, "request", std::move(fields));
}

}  // namespace

const std::vector<Route>& routes() {
  static const std::vector<Route> all = [] {
    std::vector<Route> table;
    for (const auto part : {runRoutes, listRoutes, chatRoutes, serviceRoutes, consoleRoutes}) {
      std::ranges::move(part(), std::back_inserter(table));
    }
    return table;
  }();
  return all;
}

void respond(Backend& backend, Exchange& exchange) {
  const auto began = Clock::now();
  const std::string_view target = exchange.head().target;
  const std::string_view path = target.substr(0, target.find('?'));
  Call call{backend, exchange, backend.config()};
  const Route* route = nullptr;
  try {
    try {
      if (call.config->tokens.empty()) {
        checkLocalHost(exchange.head());
        checkOrigin(exchange.head());
      }
      route = &findRoute(call, path);
      admit(call, *route, target.substr(std::min(path.size() + 1, target.size())));
      route->handle(call);
    } catch (const std::exception&) {
      answerFailure(call);
    }
  } catch (const ClientGone&) {
    recordRequest(call, route, since(began));
    throw;
  }
  recordRequest(call, route, since(began));
}

}  // namespace mortise::serve
