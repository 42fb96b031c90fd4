// Between OpenAI's chat completions and runs. There is no I/O here.
#pragma once

#include <string>
#include <vector>

#include "run/supervisor/supervisor.hpp"
#include "serve/events/feed.hpp"

namespace mortise::serve {

/// The question that a chat puts to its user, of those that wait. Null if there is none.
const run::Pending* firstQuestion(const run::Report& report);

/// A client's messages, as a run takes them. Its system messages count as the user's words: only
/// the operator instructs an agent.
struct Dialogue {
  struct ToolResult {
    std::string run;
    std::string pending;
    std::string text;
  };

  /// Throws an Error of kind `usage`.
  explicit Dialogue(const JsonArray& sent);

  std::vector<run::PastTurn> history;
  std::string input;
  std::vector<run::Attachment> attachments;  ///< the latest of the whole dialogue
  std::size_t system_paragraphs = 0;         ///< so many open the first input, and are no user's
  std::vector<ToolResult> results;           ///< if the messages end with these, there is no input
};

/// The assistant's turn.
struct ChatAnswer {
  /// Throws the run's Error if it has nothing to say.
  explicit ChatAnswer(const run::Report& report);

  std::string text;
  JsonArray tool_calls;  ///< the external calls, for the client to make
  std::string_view finish_reason = "stop";
};

JsonObject chatUsage(const run::Usage& usage);

/// Turns drafts into a text that only grows, with a paragraph for each reply. The words of a
/// request that broke off cannot be taken back, so they must be the start of what the model says
/// instead.
class ChatText {
 public:
  /// Only some strategies' drafts are words for the user. For the others, all comes at the end.
  explicit ChatText(const agent::Agent& agent);

  /// Gives the text to add.
  std::string add(const FeedEvent& event);

  /// Likewise. Throws an Error of kind `outage` if the run has ended, and the client has words that
  /// no reply has.
  std::string finish(std::string_view answer, bool has_ended);

 private:
  std::string advanceTo(std::string_view text, bool is_whole);

  bool streams_;
  bool missed_drafts_ = false;
  std::string draft_;
  std::string paragraph_;   // the last that was given
  bool is_broken_ = false;  // it is from a request that broke off, and no later one has repeated it
};

}  // namespace mortise::serve
