// What the store keeps of a run beside its journal. Lists, metrics and webhooks each get a small
// form of their own, so that none of them reads a long input.
#pragma once

#include "run/report.hpp"
#include "run/request.hpp"

namespace mortise::run {

/// As much of an input or an answer as a brief form has.
std::string briefOf(std::string_view text);

/// `snapshot` is the agent's.
store::NewRun newRunFor(const Request& request, const std::string& agent, std::string snapshot,
                        std::vector<store::Blob> blobs);

/// Stores the report as the run's outcome, and ends the claim.
void release(store::Claim& claim, const Report& report, const Request& request,
             const std::string& agent, std::optional<std::size_t> posts = {});

/// The rest of a record that was listed in brief, unless it has been forgotten since.
std::optional<store::RunRecord> inWhole(store::Store& store, const store::RunRecord& brief);

}  // namespace mortise::run
