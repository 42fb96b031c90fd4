#pragma once

#include <optional>
#include <string>
#include <vector>

#include "run/gate/decision.hpp"
#include "serve/settings.hpp"

namespace mortise::cli {

struct EvalOptions {
  std::vector<std::string> paths;  ///< the agents' manifests, then the data
  std::vector<std::string> strategies;
  std::vector<std::string> variants;
  std::size_t sample = 0;
  std::size_t repeats = 1;
  std::size_t jobs = 4;
  std::string score;
  bool exact_calls = false;
  std::string judge;
  std::optional<std::string> fail_under;
  std::string id;
  bool fresh = false;
  std::string html;
  std::string training_data;

  std::size_t generate = 0;
  std::size_t hops = 2;
  std::vector<std::string> topics;
};

/// The command line. Each command reads the parts that it declares.
struct Options {
  bool json = false;
  bool verbose = false;
  bool quiet = false;
  std::string store;

  std::string path;  ///< of an agent's manifest, or for `check` perhaps of a plugin
  std::vector<std::string> overrides;
  std::vector<std::string> context;
  std::string text;
  std::vector<std::string> attachments;  ///< their files
  std::string save;                      ///< a folder for a run's files
  std::string tool;
  std::string format = "ts";
  std::vector<std::string> sources;
  std::int64_t top = 5;
  serve::Settings serving;

  std::string kind;  ///< of a new project
  std::string language = "cpp";
  std::string against;  ///< an earlier version of the plugin that is checked
  bool strict = false;
  std::string out;       ///< the file of a package
  std::string instance;  ///< to log in to

  std::string run;
  std::optional<run::Verdict> verdict;
  std::string decision_text;
  std::string pending_id;

  std::optional<std::string> scope;
  std::optional<std::string> conversation;
  std::optional<std::string> agent;
  std::optional<std::string> status;
  std::optional<std::string> older_than;
  std::size_t limit = 100;

  EvalOptions eval;
};

}  // namespace mortise::cli
