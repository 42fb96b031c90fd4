#include "serve/routes/call.hpp"

#include <algorithm>

#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "base/log.hpp"
#include "run/context/attachments.hpp"
#include "run/policy/quotas.hpp"
#include "serve/http/encoding.hpp"
#include "serve/routes/tries.hpp"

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
    case ErrorKind::policy:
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
         first.user == request.user && first.input == request.input &&
         first.conversation == request.conversation && first.context == request.context &&
         first.history == request.history;
}

/// Hands a job to the backend, with what the request says about any job.
Launched launchFor(const Call& call, run::RunJob job) {
  job.controls.traceparent = call.exchange.head().header("traceparent");
  job.is_unattended = field(call.body, "wait") == false;
  return call.backend.launch(std::move(job));
}

/// A new turn would show its model the earlier ones, whichever agents had them.
void checkConversation(const Call& call, const run::Request& request) {
  if (!call.caller.agents || request.conversation.empty()) return;
  store::forEachRun(
      call.backend.store(), {.scope = request.scope, .conversation = request.storedConversation()},
      store::Detail::none, [&](const store::RunRecord& turn) {
        if (call.caller.mayUse(turn.agent)) return;
        throw HttpError(
            403, "forbidden",
            "this conversation is with an agent that this token is not for; use another name");
      });
}

Launched startOrJoin(Call& call, const agent::AgentPtr& agent, run::Request request, int retries) {
  const Tries tries(call.backend.store(), writeJson(JsonArray{call.caller.key_env, request.scope,
                                                              request.context, call.body}));
  for (;;) {
    if (auto first = retries > 0 ? tries.latest() : std::nullopt) return {std::move(*first)};
    request.id = tries.next();
    try {
      return launchFor(call, run::RunJob::start(agent, request));
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::conflict) throw;  // or else the same words were quicker
    }
  }
}

/// The type that OpenAI's API gives an error with this status.
std::string_view openAiTypeOf(int status) {
  if (status == 401) return "authentication_error";
  if (status == 403) return "permission_error";
  if (status == 429) return "rate_limit_error";
  return status < 500 ? "invalid_request_error" : "server_error";
}

/// The run's own user may answer a question or an external call. An approval or an unknown outcome
/// needs the right `approve`.
std::set<Right> rightsToDecide(run::PendingKind kind) {
  if (kind == run::PendingKind::question || kind == run::PendingKind::external) {
    return {Right::run, Right::approve};
  }
  return {Right::approve};
}

/// Checks the caller's right to each decision, and gives it the id of its call and the caller's
/// name.
void prepareDecisions(const Call& call, std::vector<run::Decision>& decisions) {
  if (decisions.empty()) return;
  // The journal is asked, since it has the wait before the run's status says `paused`.
  const std::vector<run::Record> records = journal::readRecords(call.backend.store(), call.run_id);
  const auto is_decision = [](const run::Record& each) {
    return each.as<journal::Decision>() != nullptr;
  };
  for (run::Decision& decision : decisions) {
    const run::Pending pending = run::findWaiting(decision.id, records).state.pending;
    call.needAnyOf(rightsToDecide(pending.kind));
    // A request that is sent twice would otherwise decide the next call, which nobody has seen.
    if (decision.id.empty() && std::ranges::any_of(records, is_decision)) {
      throw Error(ErrorKind::conflict,
                  "the run has had a decision, so each further one needs the `id` of its call, "
                  "as the run's `pending` shows it");
    }
    // With the id, it cannot fall on another call than the one just checked.
    if (decision.id.empty()) decision.id = pending.id;
    decision.by = call.caller.name;
  }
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

std::vector<agent::AgentPtr> Call::agents() const {
  std::vector<agent::AgentPtr> allowed;
  for (const auto& [name, agent] : config->agents) {
    if (caller.mayUse(name)) allowed.push_back(agent);
  }
  return allowed;
}

agent::AgentPtr Call::agentNamed(std::string_view name) const {
  const auto found = config->agents.find(name);
  if (found != config->agents.end() && caller.mayUse(found->first)) return found->second;

  std::vector<std::string> names;
  for (const agent::AgentPtr& agent : agents()) names.push_back(agent->manifest().name);
  const std::string wrong = shorten(name, 80);
  throw Error(ErrorKind::not_found, "no agent {} is served here{}", wrong,
              suggestion(wrong, names));
}

store::RunRecord Call::findRun(const std::string& wanted) const {
  auto record = backend.store().find(wanted);
  if (record && caller.mayUse(record->agent) &&
      (caller.hasEveryScope() || record->scope == caller.scope))
    return std::move(*record);
  throw Error(ErrorKind::not_found, "there is no run {}", shorten(wanted, 60));
}

run::Request Call::newRequest(const agent::Agent& agent) const {
  run::Request request{.scope = scopeFor(body).value_or(""),
                       .user = std::string(textField(body, "user")),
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
  checkConversation(*this, request);
  return request;
}

Launched Call::start(const agent::AgentPtr& agent, run::Request request) {
  const std::string_view key = exchange.head().header("Idempotency-Key");
  if (const auto retries = retryCountOf(exchange.head()); retries && key.empty()) {
    Launched launched = startOrJoin(*this, agent, std::move(request), *retries);
    run_id = launched.id;
    return launched;
  }
  if (!key.empty()) {
    request.id =
        digest(fmt::format("{}:{}{}", request.scope.size(), request.scope, key)).substr(16);
  }
  if (key.empty() || !backend.store().find(request.id)) {
    try {
      Launched launched = launchFor(*this, run::RunJob::start(agent, request));
      run_id = launched.id;
      return launched;
    } catch (const Error& error) {
      // With a key, a conflict means that a request with the same key has just started the run.
      if (key.empty() || error.kind() != ErrorKind::conflict) throw;
    }
  }
  const store::RunRecord first = findRun(request.id);
  const std::vector<run::Attachment> attachments = std::exchange(request.attachments, {});
  if (!isSameRequest(first, *agent, backend.supervisor().reviewed(agent, request)) ||
      !std::ranges::equal(run::requestOf(first).attachments, attachments, {},
                          &run::Attachment::fingerprint, run::fingerprintOf)) {
    throw HttpError(422, "usage",
                    "this Idempotency-Key was used for another request; make a new one");
  }
  run_id = request.id;
  return {request.id};
}

Launched Call::resume(const std::string& wanted, std::vector<run::Decision> decisions) {
  const Cancellation patience = Cancellation().within(max_wait_for_release);
  for (;;) {
    const store::RunRecord record = findRun(wanted);
    run_id = record.id;
    if (!config->agents.contains(record.agent)) {
      throw Error(ErrorKind::conflict, "the run is of {}, which is not served here", record.agent);
    }
    prepareDecisions(*this, decisions);
    // A tenant who floods the service must not keep its staff from deciding that tenant's calls.
    const bool is_staff = caller.hasEveryScope() && caller.can.contains(Right::approve);
    const std::string share = is_staff && !decisions.empty() ? "" : record.scope;
    try {
      return launchFor(*this, {.request = {.scope = share, .id = run_id}, .decisions = decisions});
    } catch (const Error& error) {
      if (decisions.empty() || error.kind() != ErrorKind::conflict) throw;
      // A decision about another pending call may hold the run for a moment. If so, try again.
      const bool raced =
          record.status == store::Status::running || findRun(run_id).epoch != record.epoch;
      if (!raced || !patience.sleep(Duration(20))) throw;
    }
  }
}

Refusal Call::explainFailure() const {
  const auto explain = [this](const HttpError& refusal,
                              Duration retry_after = std::chrono::seconds(1)) {
    JsonObject json = refusal.toJson();
    const std::string_view target = exchange.head().target;
    if (target.starts_with("/v1/chat/") || target.starts_with("/v1/models")) {
      JsonObject& error = json["error"].as_object();
      error["type"] = openAiTypeOf(refusal.status());
      error["param"] = nullptr;
      error.emplace("code", toText(error.at("kind")));
    }
    if (!run_id.empty()) json["run"] = run_id;
    return Refusal{refusal.status(), std::move(json),
                   std::chrono::ceil<std::chrono::seconds>(retry_after)};
  };
  try {
    throw;
  } catch (const HttpError& refusal) {
    return explain(refusal);
  } catch (const run::ScopeLimitError& error) {
    return explain(HttpError(429, nameOf(error.kind()), error.what()), error.retry_after);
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
