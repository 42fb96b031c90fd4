#pragma once

#include <compare>
#include <cstdint>

#include "base/names.hpp"

namespace mortise::model {

/// A way in which requests must differ for one server, learnt from its refusals.
enum class Quirk {
  no_stop,
  no_temperature,
  no_stream_options,
  no_response_format,
  no_stream,
  only_stream,
  max_completion_tokens,  ///< the cap on output has this name
  no_reasoning_effort,    ///< tools work only with reasoning turned off
  no_reasoning,           ///< reasoning must not come back
  always_reasoning,       ///< each earlier reply needs its reasoning, even if it had none
  always_signatures,      ///< each earlier call needs a thought signature
  plain_ids,              ///< a call's id is nine letters or digits
  no_strict,              ///< no tool is strict
  no_include,             ///< encrypted reasoning is not asked for
  no_cache_control,
  no_images,             ///< a tool's images are only named
  no_user_after_result,  ///< a user's words must join the result before them
  no_null_content,       ///< a reply that has only calls goes back with an empty text
  plain_schemas,         ///< a tool's schema has only its shape, and its description has the rest
  no_schemas,            ///< a tool's parameters are only in its description
};

/// The journal stores these.
constexpr auto namesOf(Quirk /*quirk*/) {
  return enumNames<Quirk>("no_stop", "no_temperature", "no_stream_options", "no_response_format",
                          "no_stream", "only_stream", "max_completion_tokens",
                          "no_reasoning_effort", "no_reasoning", "always_reasoning",
                          "always_signatures", "plain_ids", "no_strict", "no_include",
                          "no_cache_control", "no_images", "no_user_after_result",
                          "no_null_content", "plain_schemas", "no_schemas");
}

class Quirks {
 public:
  bool has(Quirk quirk) const { return (bits_ & bit(quirk)) != 0; }
  void add(Quirk quirk) { bits_ |= bit(quirk); }
  void add(Quirks others) { bits_ |= others.bits_; }

  auto operator<=>(const Quirks&) const = default;

 private:
  static std::uint32_t bit(Quirk quirk) { return 1U << static_cast<unsigned>(quirk); }

  std::uint32_t bits_ = 0;
};

}  // namespace mortise::model
