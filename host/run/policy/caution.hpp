// What a run may do unasked once it is exposed.
#pragma once

#include <optional>
#include <string>

#include "agent/tool.hpp"
#include "run/grounding/grounds.hpp"
#include "run/policy/exposure.hpp"

namespace mortise::run {

/// A valid call that an exposed run wants to make.
struct ExposedCall {
  const agent::Tool& tool;
  const JsonObject& arguments;
  bool allowed = false;  ///< the operator has said that it may run, or wrote the call
};

/// Why a person must see the call first, if they must.
std::optional<std::string> cautionFor(const ExposedCall& call, const Exposure& exposure,
                                      const Grounds& grounds);

}  // namespace mortise::run
