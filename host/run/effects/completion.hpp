// The `complete` effect: a model's next reply, sent back until it is one that can be used.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agent/agent.hpp"
#include "run/conversation.hpp"
#include "run/policy/review.hpp"
#include "run/run.hpp"

namespace mortise::run {

/// A transcript, with what the host needs to know about it.
struct Chat {
  model::Transcript transcript;
  types::TypePtr answer_type;           ///< of a reply with no calls, if the request names none
  const agent::Offer* offer = nullptr;  ///< the tools of the latest request
  std::int64_t refused_in_a_row = 0;
  bool answers_run = false;    ///< a reply with no calls is meant as the answer of the whole run
  agent::Shortlist shortlist;  ///< which owns `offer`, if that is a selection
  Policies policies;
  bool listens = false;   ///< the user's messages join it
  std::size_t heard = 0;  ///< how many of them the run had at its latest request
  std::vector<TurnStart> turns;
};

struct Completion {
  const agent::Offer* offer = nullptr;
  std::string role;
  types::TypePtr type;
  std::optional<double> temperature;
  std::vector<std::string> stop;

  /// The last request of a run that is out of steps or calls: it has no tools and no second try.
  bool last = false;
};

struct Completed {
  model::Reply reply;
  std::optional<Json> value;  ///< of a typed reply
  std::string error;          ///< a permanent failure; then there is no reply
};

/// Unwinds every branch of a run that has one request left.
struct OutOfBudget {
  Limit limit;
  std::optional<Chat> chat;  ///< where to make that request, if this branch has a good place
};

/// Adds each reply, and each correction, to `chat`.
Completed complete(Run& run, const agent::Agent& agent, const std::string& key, Chat& chat,
                   const Completion& completion);

/// Counts a reply that was refused, and throws an Error of kind `limit` if it is one too many.
void countRefusal(std::int64_t& refused_in_a_row, const manifest::Limits& limits,
                  std::string_view refusal);

}  // namespace mortise::run
