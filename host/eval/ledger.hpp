// The runs of one evaluation. They are ordinary runs in the store, whose ids follow from what they
// were asked, so an evaluation needs no file of its own to go on.
#pragma once

#include <stop_token>
#include <string>
#include <string_view>

#include "run/supervisor/supervisor.hpp"

namespace mortise::eval {

/// Any number of threads may use one at once.
class Ledger {
 public:
  Ledger(run::Supervisor& supervisor, std::string id)
      : supervisor_(supervisor), id_(std::move(id)) {}

  const std::string& id() const { return id_; }
  store::Store& store() const { return supervisor_.store(); }

  /// Finds, finishes or starts the run of `request` that is for `purpose`, and gives it once it has
  /// ended. One that waits for a person is cancelled. Throws an Error if it was interrupted or met
  /// an outage; a later call goes on with it. The purpose must hold the agent's `identityOf`.
  run::Report runOnce(const agent::AgentPtr& agent, run::Request request, std::string_view purpose,
                      const std::stop_token& interrupt) const;

 private:
  run::Supervisor& supervisor_;
  std::string id_;
};

/// Remembers the id of an evaluation for as long as it is unfinished. A finished one is reused only
/// with --id, since the model, and what the tools read, may have changed.
class Bookmark {
 public:
  /// `description` tells this evaluation from others.
  Bookmark(store::Store& store, std::string_view description);

  /// Empty if there is none.
  std::string id() const;
  void set(const std::string& id) const;
  void remove() const;

 private:
  store::Store& store_;
  std::string key_;
};

/// Twelve letters and digits, like a run's id, that depend on `text` alone.
std::string digestOf(std::string_view text);

}  // namespace mortise::eval
