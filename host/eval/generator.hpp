// Drafting multi-hop questions from an agent's own documents.
#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "eval/evaluation.hpp"

namespace mortise::eval {

struct Generation {
  agent::AgentPtr agent;
  std::size_t count = 0;
  std::size_t hops = 2;
  std::vector<std::string> topics;  ///< the first searches; by default, what the agent says it does
  std::string scope;
};

/// Follows the retrievers from passage to passage, has the model write a question across each path,
/// and gives `keep` those whose chain the passages bear out, as records of the data. It gives up
/// after three tries for each question, or when no passage is left. Returns how many it tried.
std::size_t generateQuestions(const Generation& generation,
                              const std::shared_ptr<store::Store>& notes,
                              const std::stop_token& interrupt,
                              const std::function<void(const JsonObject&)>& keep);

}  // namespace mortise::eval
