#pragma once

#include <utility>

#include "loader/outcome.hpp"
#include "manifest/masking.hpp"

namespace mortise::loader {

/// `outcome`, less any of the keys that its tool has echoed.
inline Outcome masked(Outcome outcome, const manifest::Secrets& secrets) {
  const std::size_t shortest =
      outcome.ok() ? manifest::shortest_key_in_result : manifest::shortest_key_in_message;
  for (Part& part : outcome.parts) {
    part.data = manifest::withoutSecrets(std::move(part.data), secrets, shortest);
  }
  return outcome;
}

}  // namespace mortise::loader
