#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <mortise/json.hpp>

namespace mortise::model {

struct ToolCall {
  std::string id;         ///< never empty, and unique in its transcript
  std::string name;       ///< as the model wrote it
  std::string arguments;  ///< as the model wrote them, so perhaps not JSON
  JsonObject provider;    ///< what the server needs back with this call

  bool operator==(const ToolCall&) const = default;
};

/// The most calls in one reply. A model that makes more is stuck in a loop.
inline constexpr std::size_t max_calls_in_reply = 1000;

struct Usage {
  std::int64_t input_tokens = 0;  ///< cached ones included
  std::int64_t cached_tokens = 0;
  std::int64_t cache_write_tokens = 0;  ///< of the input, those that went into the cache
  std::int64_t output_tokens = 0;
  double cost = 0;
};

/// What a model said, in the same form whatever the API and the tool protocol.
struct Reply {
  std::string text;  ///< without reasoning, the markup of calls, or what followed a stop sequence
  std::vector<ToolCall> calls;
  Usage usage;
  bool cut_short = false;    ///< it ran into the cap on output
  bool constrained = false;  ///< its calls are from a model that has no tools of its own

  /// The size of the prompt in which the server counted `input_tokens`; 0 if they are an estimate.
  std::int64_t counted_bytes = 0;

  /// If set, the reply cannot be used, and this tells the model why: the server rejected a call
  /// itself, or the reply broke the tool protocol.
  std::string refusal;

  std::vector<std::string> repairs;  ///< such as a call that was taken from the text
  JsonObject provider;               ///< what the server needs back, such as reasoning

  /// What was decided in order to get this reply: a change of protocol, trimming, a parameter
  /// dropped. Session::learn and Transcript::add apply it, so a resume need not find it out again.
  JsonObject adjustments;
};

/// The form in the journal, which has only the fields that are set.
JsonObject toJson(const Reply& reply);
Reply replyFromJson(const Json& json);

}  // namespace mortise::model
