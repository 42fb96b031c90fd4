#pragma once

#include <string>
#include <vector>

#include "run/effects/retrieval.hpp"

namespace mortise::run {

/// An agent's retrievers, used outside any run. Nothing is journalled. Its methods throw an Error
/// of kind `interrupted` once `controls` ask for a stop.
class Searcher {
 public:
  /// Retrievers keep their notes in `notes`, under `scope`.
  Searcher(agent::AgentPtr agent, std::string scope, const std::shared_ptr<store::Store>& notes,
           const Controls& controls);
  ~Searcher() { run_.handle()->close(); }
  Searcher(const Searcher&) = delete;
  Searcher& operator=(const Searcher&) = delete;

  /// As `retrieve`.
  journal::Retrieval search(const Query& query);

  /// Brings a source's index up to date, with no timeout. The status is `unsupported` if it has
  /// none.
  loader::Outcome index(const agent::Source& source);

 private:
  agent::AgentPtr agent_;
  Run run_;
  std::stop_callback<std::function<void()>> on_interrupt_;
  std::size_t calls_ = 0;  // each has a key of its own
};

}  // namespace mortise::run
