#pragma once

#include <cstddef>
#include <optional>

#include "model/apis/quirks.hpp"
#include "model/transcript/step.hpp"

namespace mortise::model {

/// What Reply::adjustments holds. Each is set only in the reply for which it was decided.
struct Adjustments {
  bool constrained = false;  ///< `auto` found that the model has no tools
  std::vector<Quirk> quirks;
  std::vector<std::string> dropped;  ///< keys of `extra`
  std::size_t max_bytes = 0;         ///< if not 0, longer requests are likely to be refused
  std::optional<Trim> trim;
};

JsonObject toJson(const Adjustments& adjustments);
Adjustments adjustmentsOf(const Reply& reply);

}  // namespace mortise::model
