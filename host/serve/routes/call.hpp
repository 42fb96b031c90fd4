// What a route's handler is given, and what handlers have in common.
#pragma once

#include <string>

#include "serve/backend.hpp"
#include "serve/http/http.hpp"

namespace mortise::serve {

struct Refusal {
  int status = 0;
  JsonObject body;
  std::chrono::seconds retry_after{};  ///< if the status is one that has a client try again
};

using manifest::Right;

/// A request that has passed its route's checks.
struct Call {
  Backend& backend;
  Exchange& exchange;
  std::shared_ptr<const ServiceConfig> config;
  manifest::Token caller;
  std::string id;               ///< the `{id}` of the path
  std::string file;             ///< and its `{file}`
  Json query;                   ///< fits the route's type, with its defaults
  Json body;                    ///< likewise
  std::string run_id;           ///< once there is one that an error should name
  std::shared_ptr<void> place;  ///< among the requests that are under way

  /// Throws an HttpError unless the caller has one of `rights`.
  void needAnyOf(const std::set<Right>& rights) const;

  /// The scope that `fields` name, if the caller may use it, or else the caller's own. Nothing
  /// means all scopes.
  std::optional<std::string> scopeFor(const Json& fields) const;

  /// Those that the token is for. `agentNamed` throws an Error of kind `not_found` for any other.
  std::vector<agent::AgentPtr> agents() const;
  agent::AgentPtr agentNamed(std::string_view name) const;

  /// To the caller, a run of another scope, or of an agent that its token is not for, does not
  /// exist.
  store::RunRecord findRun(const std::string& wanted) const;

  /// With the body's `scope`, `user`, `conversation` and `context`, as far as the token allows
  /// them.
  run::Request newRequest(const agent::Agent& agent) const;

  /// For a request that is sent again, by its Idempotency-Key or by a client that counts its tries,
  /// it gives the run which the first one started.
  Launched start(const agent::AgentPtr& agent, run::Request request);

  /// Checks that each decision is the caller's to make, and cannot fall on another call than was
  /// meant.
  Launched resume(const std::string& wanted, std::vector<run::Decision> decisions);

  /// The status and the body with which to tell the client of the exception being handled.
  Refusal explainFailure() const;
};

}  // namespace mortise::serve
