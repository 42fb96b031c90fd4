// A conversation is the runs that share its name within a scope. Nothing else is stored for it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/transcript/transcript.hpp"
#include "run/report.hpp"
#include "run/request.hpp"

namespace mortise::run {

/// An earlier run of a conversation.
struct ConversationTurn {
  std::string input;
  std::vector<KeyedCall> calls;
  Report report;
  std::vector<std::string> selected;  ///< the tools that it began with, if it had too many
};

/// The request's own history, then the latest turns before the run numbered `before`, oldest first.
std::vector<ConversationTurn> readConversation(store::Store& store, const Request& request,
                                               std::optional<std::int64_t> before);

/// Adds what was said and done. However a turn ended, the model learns which of its calls ran.
void addConversation(const std::vector<ConversationTurn>& turns, model::Transcript& transcript);

}  // namespace mortise::run
