#include "serve/routes/call.hpp"

#include <mortise/text.hpp>

#include "base/log.hpp"
#include "serve/http/encoding.hpp"

namespace mortise::serve {
namespace {

constexpr std::chrono::seconds max_wait_for_release{2};

int httpStatusOf(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::usage:
      return 400;
    case ErrorKind::not_found:
      return 404;
    case ErrorKind::conflict:
    case ErrorKind::cancelled:
      return 409;
    case ErrorKind::limit:
      return 422;
    case ErrorKind::model:
    case ErrorKind::outage:
      return 502;
    case ErrorKind::store:
    case ErrorKind::interrupted:
      return 503;
    default:
      return 500;
  }
}

bool isSameRequest(const store::RunRecord& record, const agent::Agent& agent,
                   const run::Request& request) {
  const run::Request first = run::requestOf(record);
  return record.agent == agent.manifest().name && first.scope == request.scope &&
         first.input == request.input && first.conversation == request.conversation &&
         first.context == request.context && first.history == request.history;
}

run::Controls controlsOf(const Exchange& exchange) {
  return {.traceparent = std::string(exchange.head().header("traceparent"))};
}

/// The run's own user may answer a question or an external call. An approval or an unknown outcome
/// needs the right `approve`.
std::set<Right> rightsToDecide(run::PendingKind kind) {
  if (kind == run::PendingKind::question || kind == run::PendingKind::external) {
    return {Right::run, Right::approve};
  }
  return {Right::approve};
}

}  // namespace

void Call::needAnyOf(const std::set<Right>& rights) const {
  std::vector<std::string> names;
  for (const Right right : rights) {
    if (caller.can.contains(right)) return;
    names.push_back(fmt::format("`{}`", manifest::right_names.of(right)));
  }
  throw HttpError(403, "forbidden", "this needs a token that can " + join(names, " or "));
}

std::optional<std::string> Call::scopeFor(const Json& fields) const {
  std::optional<std::string> named;
  if (findField(fields, "scope")) named = textField(fields, "scope");
  if (caller.hasEveryScope()) return named;
  if (named && named != caller.scope) {
    throw HttpError(403, "forbidden", "this token is for another scope; leave `scope` out");
  }
  return caller.scope;
}

store::RunRecord Call::findRun(const std::string& wanted) const {
  auto record = backend.store().find(wanted);
  if (record && (caller.hasEveryScope() || record->scope == caller.scope))
    return std::move(*record);
  throw Error(ErrorKind::not_found, "there is no run {}", shorten(wanted, 60));
}

run::Request Call::newRequest(const agent::Agent& agent) const {
  run::Request request{.scope = scopeFor(body).value_or(""),
                       .conversation = std::string(textField(body, "conversation")),
                       .context = objectField(body, "context")};
  for (const auto& [name, value] : caller.context) {
    if (request.context.emplace(name, value).first->value() == value) continue;
    throw HttpError(
        403, "forbidden",
        fmt::format("this token fixes context.{}; leave it out", std::string_view(name)));
  }
  for (const std::string& name : neededContext(agent)) {
    if (request.context.contains(name)) continue;
    throw Error(ErrorKind::usage, R"({0} needs a value for {1}; send "context": {{"{1}": "..."}})",
                agent.manifest().name, name);
  }
  return request;
}

Launched Call::start(const agent::AgentPtr& agent, run::Request request) {
  const std::string_view key = exchange.head().header("Idempotency-Key");
  if (!key.empty()) {
    request.id =
        digest(fmt::format("{}:{}{}", request.scope.size(), request.scope, key)).substr(16);
  }
  if (key.empty() || !backend.store().find(request.id)) {
    try {
      Launched launched = backend.launch(run::RunJob::start(agent, request, controlsOf(exchange)));
      run_id = launched.id;
      return launched;
    } catch (const Error& error) {
      // With a key, a conflict means that a request with the same key has just started the run.
      if (key.empty() || error.kind() != ErrorKind::conflict) throw;
    }
  }
  if (!isSameRequest(findRun(request.id), *agent, request)) {
    throw HttpError(422, "usage",
                    "this Idempotency-Key was used for another request; make a new one");
  }
  run_id = request.id;
  return {request.id};
}

Launched Call::resume(const std::string& wanted, std::optional<run::Decision> decision) {
  const Cancellation patience = Cancellation().within(max_wait_for_release);
  for (;;) {
    const store::RunRecord record = findRun(wanted);
    run_id = record.id;
    if (!config->agents.contains(record.agent)) {
      throw Error(ErrorKind::conflict, "the run is of {}, which is not served here", record.agent);
    }
    if (decision) {
      // The journal is asked, since it has the wait before the run's status says `paused`.
      const run::Pending pending =
          run::findWaiting(decision->id, journal::readRecords(backend.store(), run_id))
              .state.pending;
      needAnyOf(rightsToDecide(pending.kind));
      decision->id = pending.id;  // so it cannot fall on another call than the one just checked
      decision->by = caller.name;
    }
    try {
      return backend.launch(run::RunJob::resume(run_id, decision, controlsOf(exchange)));
    } catch (const Error& error) {
      if (!decision || error.kind() != ErrorKind::conflict) throw;
      // A decision about another pending call may hold the run for a moment. If so, try again.
      const bool raced =
          record.status == store::Status::running || findRun(run_id).epoch != record.epoch;
      if (!raced || !patience.sleep(Duration(20))) throw;
    }
  }
}

std::pair<int, JsonObject> Call::explainFailure() const {
  const auto explain = [this](const HttpError& refusal) {
    JsonObject json = refusal.toJson();
    if (!run_id.empty()) json["run"] = run_id;
    return std::pair(refusal.status(), std::move(json));
  };
  try {
    throw;
  } catch (const HttpError& refusal) {
    return explain(refusal);
  } catch (const run::BusyError& error) {
    return explain(HttpError(429, "busy", fmt::format("{}, or raise --max-runs", error.what())));
  } catch (const Error& error) {
    const int status = httpStatusOf(error.kind());
    if (status == 500 || error.kind() == ErrorKind::store) logText(LogLevel::error, error.what());
    // The store's own words name files and hosts, which are for the operator.
    const char* message = error.kind() == ErrorKind::store
                              ? "the store cannot be read or written; the service's log says why"
                              : error.what();
    return explain(HttpError(status, nameOf(error.kind()), message));
  } catch (const std::exception& error) {
    logText(LogLevel::error, error.what());
    return explain(HttpError(500, "internal", "the service failed; its log says why"));
  }
}

}  // namespace mortise::serve
