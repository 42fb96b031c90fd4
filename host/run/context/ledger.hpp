// The host's own list of the steps that a model no longer sees. Unlike a summary, it cannot be
// wrong about what was done.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "journal/call_state.hpp"
#include "model/transcript/transcript.hpp"

namespace mortise::run {

/// The handle under which a model reads its own transcript's ledger, in full.
inline constexpr std::string_view ledger_handle = "r0";

/// What must not be forgotten of a call, a line each: that it wrote, or what a person said of it.
std::vector<std::string> deedsOf(const journal::CallState& call, bool only_reads);

/// The latest that fit in an error, since a model that is told only of a failure would take it that
/// nothing was done. `handle`, unless it is empty, is the result that has them all.
std::string listDeeds(std::span<const std::string> deeds, std::string_view handle);

/// Adds what the user sent to a run that was under way. It is a deed too.
void addMessage(const std::string& text, model::Transcript& transcript);

/// Of the steps that `trim` drops, in about `room` bytes. Deeds outrank handles, and the later
/// outrank the earlier.
std::string ledgerOf(const model::Transcript& transcript, const model::Trim& trim,
                     std::size_t room);

/// Of all its steps, with nothing left out.
std::string wholeLedgerOf(const model::Transcript& transcript);

}  // namespace mortise::run
