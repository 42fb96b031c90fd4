#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/json_codec.hpp"
#include "model/apis/quirks.hpp"

namespace mortise::model {

struct ToolCall {
  std::string id;         ///< never empty, and unique in its transcript
  std::string name;       ///< as the model wrote it
  std::string arguments;  ///< as the model wrote them, so perhaps not JSON
  JsonObject provider;    ///< what the server needs back with this call

  bool operator==(const ToolCall&) const = default;

  static constexpr std::array required{"id", "name", "arguments"};
};
BOOST_DESCRIBE_STRUCT(ToolCall, (), (id, name, arguments, provider))

/// How calls and their results travel.
enum class Protocol {
  native,
  prompt,
  constrained,
  narrated,  ///< as prose, when a constrained model has made its calls and is to answer
};

constexpr auto namesOf(Protocol /*protocol*/) {
  return enumNames<Protocol>("native", "prompt", "constrained", "narrated");
}

/// The most calls in one reply. A model that makes more is stuck in a loop.
inline constexpr std::size_t max_calls_in_reply = 1000;

struct Usage {
  std::int64_t input_tokens = 0;  ///< cached ones included
  std::int64_t cached_tokens = 0;
  std::int64_t cache_write_tokens = 0;  ///< of the input, those that went into the cache
  std::int64_t output_tokens = 0;
  double cost = 0;
};
BOOST_DESCRIBE_STRUCT(Usage, (),
                      (input_tokens, cached_tokens, cache_write_tokens, output_tokens, cost))

/// What is left out of a transcript so that it fits a context window. The numbers count steps.
struct Trim {
  std::size_t first = 0;      ///< earlier conversation before this one is dropped
  std::size_t resumed = 0;    ///< those between the task and this one are dropped
  std::size_t shortened = 0;  ///< the results of those before this one are cut to a few lines
  std::size_t squeezed = 0;   ///< if not 0, the results of step `shortened` are cut to these bytes
  std::size_t stale = 0;      ///< those before this one go without their reasoning

  // What stands for the steps that are dropped.
  std::string summary;  ///< a model's
  std::string ledger;   ///< the host's own list of them

  bool operator==(const Trim&) const = default;
};
BOOST_DESCRIBE_STRUCT(Trim, (), (first, resumed, shortened, squeezed, stale, summary, ledger))

/// What was decided in order to get a reply. Each is set only in the reply for which it was
/// decided. Session::learn and Transcript::add apply them, so a resume need not find them again.
struct Adjustments {
  std::optional<Protocol> protocol;  ///< `constrained`, once `auto` finds that there are no tools
  std::vector<Quirk> quirks;
  std::vector<std::string> dropped;  ///< keys of `extra`
  std::size_t max_bytes = 0;         ///< if not 0, longer requests are likely to be refused
  std::int64_t max_output = 0;       ///< if not 0, the most tokens that may be asked for
  std::optional<Trim> trim;
};
BOOST_DESCRIBE_STRUCT(Adjustments, (), (protocol, quirks, dropped, max_bytes, max_output, trim))

/// Why a reply is not to be used, nor asked for again.
enum class Block {
  filter,   ///< the server's; the text is what got through
  refusal,  ///< the model's own; the text is its reason
};

constexpr auto namesOf(Block /*block*/) {
  return enumNames<Block>("filter", "refusal");
}

/// What a model said, in the same form whatever the API and the tool protocol.
struct Reply {
  std::string text;  ///< without reasoning, the markup of calls, or what followed a stop sequence
  std::vector<ToolCall> calls;
  Usage usage;
  std::optional<Block> blocked;
  bool cut_short = false;    ///< it ran into the cap on output
  bool constrained = false;  ///< its calls are from a model that has no tools of its own

  /// The size of the prompt in which the server counted `input_tokens`; 0 if they are an estimate.
  std::int64_t counted_bytes = 0;

  /// If set, the reply cannot be used, and the model is told this: the server rejected a call
  /// itself, or the reply broke the tool protocol.
  std::string refusal;

  std::vector<std::string> repairs;  ///< such as a call that was taken from the text
  JsonObject provider;               ///< what the server needs back, such as reasoning
  Adjustments adjustments;
};
BOOST_DESCRIBE_STRUCT(Reply, (),
                      (text, calls, usage, blocked, cut_short, constrained, counted_bytes, refusal,
                       repairs, provider, adjustments))

}  // namespace mortise::model
