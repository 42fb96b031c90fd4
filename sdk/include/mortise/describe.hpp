// What a run has and has found, as text for a prompt.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include <mortise/strategy.hpp>

namespace mortise {

/// The signatures of the run's tools. Empty if it has none.
std::string describeTools(const Run& run);

/// As `relevantSentences`, but if anything is left out, a note of a few words after it says so.
std::string markedExcerpt(std::string_view text, std::string_view focus, std::size_t max_bytes);

/// A paragraph for each hit, after its title. A text of more than `max_hit_bytes` keeps the
/// sentences that bear on `focus`.
std::string describeHits(std::span<const Hit> hits, std::string_view focus = {},
                         std::size_t max_hit_bytes = std::string::npos);

/// A list item for each piece. The pieces share 16 KiB, though none gets less than 512 bytes, and a
/// long one keeps the sentences that bear on its origin and on `focus`.
std::string describeEvidence(std::span<const Evidence> evidence, std::string_view focus);

}  // namespace mortise
