// Turns the options that many commands share into a store, an agent and a context.
#pragma once

#include <memory>

#include "agent/agent.hpp"
#include "cli/options.hpp"
#include "store/store.hpp"

namespace mortise::cli {

/// The one that --store names, or else the default.
std::string storeLocation(const Options& options);
std::shared_ptr<store::Store> openStore(const Options& options);

/// For an error, such as "the store runs.db". It never has a URL, which may hold a password.
std::string storeName(const Options& options);

/// The values of --context.
JsonObject contextFrom(const Options& options);

/// Loads the agent that the command line names, and logs its warnings.
agent::AgentPtr loadAgent(const Options& options, agent::Keys keys);

}  // namespace mortise::cli
