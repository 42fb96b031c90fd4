// From what a tool gave to what the model is told: checked against the signature, and capped.
#pragma once

#include "agent/agent.hpp"
#include "run/call_state.hpp"

namespace mortise::run {

/// `outcome` is that of a call which ran and answered.
CallResult resultOf(const agent::Tool& tool, const loader::Outcome& outcome, std::size_t max_bytes);

/// The most that one result may take of the agent's context.
std::size_t maxResultBytes(const agent::Agent& agent);

}  // namespace mortise::run
