#pragma once

#include <utility>

#include "loader/outcome.hpp"
#include "manifest/secrets/masking.hpp"

namespace mortise::loader {

/// `outcome`, with any of `secrets` that the tool has echoed masked out.
inline Outcome masked(Outcome outcome, const manifest::Secrets& secrets) {
  const std::size_t shortest =
      outcome.ok() ? manifest::shortest_key_in_result : manifest::shortest_key_in_message;
  for (Part& part : outcome.parts) {
    const std::size_t size = part.data.size();
    part.data = manifest::withoutSecrets(std::move(part.data), secrets, shortest);
    // A key made of digits may have been a JSON number, and masking that leaves invalid JSON.
    const bool changed = part.data.size() != size;
    if (changed && part.kind == PartKind::json && !tryParseJson(part.data))
      part.kind = PartKind::text;
  }
  return outcome;
}

}  // namespace mortise::loader
