// A conversation is the runs that share its name within a scope. Nothing else is stored for it.
#pragma once

#include <map>
#include <memory>
#include <mutex>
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

/// The oldest first.
using Conversation = std::vector<std::shared_ptr<const ConversationTurn>>;

/// Reads conversations from a store. It keeps the turns that have ended, so a new turn parses only
/// the one before it. Any number of threads may use it.
class Conversations {
 public:
  explicit Conversations(store::Store& store) : store_(store) {}

  /// The request's own history, and then the latest turns before its run, which is stored already.
  Conversation before(const Request& request);

 private:
  std::shared_ptr<const ConversationTurn> turnOf(const store::RunRecord& record);

  store::Store& store_;
  std::mutex mutex_;  // guards all below
  // A run's id and number are used again once it is forgotten, so the key also has its start.
  std::map<std::tuple<std::string, std::int64_t, store::Time>,
           std::shared_ptr<const ConversationTurn>>
      ended_;
  std::size_t ended_bytes_ = 0;
};

/// Adds what was said and done. However a turn ended, the model learns which of its calls ran.
void addConversation(const Conversation& turns, model::Transcript& transcript);

}  // namespace mortise::run
