// Putting every question to every contender, and scoring what comes back.
#pragma once

#include <functional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "eval/ledger.hpp"
#include "eval/trial.hpp"

namespace mortise::eval {

/// An agent under one strategy and one variation: a row of the table.
struct Contender {
  std::string label;
  agent::AgentPtr agent;
  std::string identity;       ///< of the agent, as it was loaded
  std::size_t repeats = 1;    ///< how often it is asked each question
  std::vector<Trial> trials;  ///< once they have been run: the first question's, then the second's

  std::size_t questionCount() const { return trials.size() / repeats; }
  std::span<const Trial> trialsOf(std::size_t question) const {
    return std::span(trials).subspan(question * repeats, repeats);
  }
};

struct Lineup {
  std::vector<std::string> manifests;
  std::vector<std::string> strategies;  ///< each a name, or an inline table of TOML
  std::vector<std::string> variants;    ///< each KEY=VALUE
  std::vector<std::string> overrides;   ///< for all
  std::size_t repeats = 1;
};

/// One for each combination, with a label that says how it differs from the others.
std::vector<Contender> loadContenders(const Lineup& lineup);

/// A judge with the models of `source`.
agent::AgentPtr loadJudge(manifest::AgentSource source);

struct Evaluation {
  std::string data;  ///< the file's name
  std::vector<Question> questions;
  std::vector<Contender> contenders;
  Method method = Method::automatic;
  agent::AgentPtr judge;  ///< for that method
  CallMatch call_match = CallMatch::loose;
  JsonObject context;

  /// By default each contender has a new scope for each repeat, so that what it remembers or learns
  /// reaches neither the others nor real users.
  std::optional<std::string> scope;

  std::size_t jobs = 1;
  bool keep_steps = false;

  /// A question's own values over the common ones.
  JsonObject contextFor(const Question& question) const;

  /// Throws an Error if a question cannot be asked or scored.
  void check() const;

  /// The key for a Bookmark: it covers the scope, the agents and the questions.
  std::string description() const;
};

/// Is called at the start and after each trial, on any thread but never on two at once.
using Progress = std::function<void(std::size_t done, std::size_t total, std::size_t good)>;

/// Fills in the trials. If one cannot be finished now, it stops all, and throws as
/// Ledger::runOnce does.
void runTrials(Evaluation& evaluation, const Ledger& ledger, const std::stop_token& interrupt,
               const Progress& progress);

}  // namespace mortise::eval
