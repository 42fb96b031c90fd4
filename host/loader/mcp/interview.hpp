// The forms that a server puts to the user during one call. A paused run holds no connection, so
// the call stops at each form, and all that is needed to go on is kept in the journal.
#pragma once

#include "loader/outcome.hpp"

namespace mortise::loader::mcp {

/// Unwinds a call that cannot go on without a person.
struct Question {
  Outcome outcome;  ///< with the status `asks`
};

class Interview {
 public:
  /// `reply` is null at first. After a Question it is `{state, answer?}`, with no answer if the
  /// person declined. Throws that Question again if the answer does not fit its form.
  Interview(std::string server, const Json& reply);

  /// The response to a legacy server's form. Such a call starts again for each answer, and is then
  /// given those so far. Throws a Question.
  JsonObject fill(const Json& form);

  /// Whether the person declined such a form.
  bool declinedRestart() const { return declined_restart_; }

  /// Takes a modern server's result that requires input.
  void require(const Json& result);

  /// Adds to a call's `params` what the latest such result asked for. Throws a Question, or an
  /// McpClientError if it is not for a person to give.
  void addInput(JsonObject& params);

 private:
  JsonObject responseTo(const Json& form, const std::string& key, bool restarts);
  [[noreturn]] void ask(const Json& form, const std::string& key, bool restarts,
                        std::string_view fault = {}) const;

  std::string server_;
  Json required_;
  JsonObject responses_;  // by the key of a modern form, or the position and text of a legacy one
  std::size_t legacy_forms_ = 0;
  bool declined_restart_ = false;
};

}  // namespace mortise::loader::mcp
