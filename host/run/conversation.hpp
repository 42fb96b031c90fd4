// A conversation is the runs that share its name within a scope. Nothing else is stored for it.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "agent/agent.hpp"
#include "model/transcript/transcript.hpp"
#include "run/context/attachments.hpp"
#include "run/report.hpp"
#include "run/request.hpp"

namespace mortise::run {

/// An earlier run of a conversation.
struct ConversationTurn {
  std::string input;
  std::vector<KeyedCall> calls;
  Report report;
  std::vector<std::string> selected;  ///< the tools that it began with, if it had too many
  ShownAttachments attached;
  std::vector<std::string> messages;        ///< that the user sent while it was under way
  std::optional<journal::Summary> summary;  ///< the latest that it made of earlier turns
};

/// Where an earlier turn is in a transcript.
struct TurnStart {
  std::string run;       ///< empty if the caller kept the turn itself
  std::size_t step = 0;  ///< that has its input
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

  /// The latest other turns that were worked on after its run began.
  Conversation since(const Request& request);

 private:
  std::shared_ptr<const ConversationTurn> turnOf(const store::RunRecord& record);
  std::shared_ptr<const ConversationTurn> readAndKeep(const store::RunRecord& record);

  store::Store& store_;
  std::mutex mutex_;  // guards all below
  // A run's id and number are used again once it is forgotten, so the key also has its start.
  std::map<std::tuple<std::string, std::int64_t, store::Time>,
           std::shared_ptr<const ConversationTurn>>
      ended_;
  std::size_t ended_bytes_ = 0;
};

/// Whether a run that is not stored yet would have a turn before it.
bool hasEarlierTurn(store::Store& store, const Request& request);

/// An answer that a client sends back may hold untrusted words. If it is from one of the scope's
/// latest runs, this gives that run's sources. Otherwise it assumes the worst.
std::vector<std::string> sourcesBehindHistory(store::Store& store, const Request& request,
                                              const agent::Agent& agent);

/// Adds what was said and done. However a turn ended, the model learns which of its calls ran.
/// What an earlier turn has summarised stays dropped.
std::vector<TurnStart> addConversation(const Conversation& turns, const agent::Offer& tools,
                                       model::Transcript& transcript);

/// A run's part of a chat, as its client has it: the input and then each answer that the user gave,
/// with the question that followed. What followed the last is left empty.
std::vector<PastTurn> turnsWithin(store::Store& store, const Request& request);

}  // namespace mortise::run
