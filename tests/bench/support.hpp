#pragma once

#include <functional>
#include <map>
#include <string>

#include "agent/agent.hpp"
#include "support/files.hpp"

namespace mortise::bench {

using Flags = std::map<std::string, std::string>;

/// Lays `--name value` pairs over `defaults`, runs `measure`, and gives the exit status.
int runBenchmark(int count, char** arguments, Flags defaults,
                 const std::function<void(const Flags&)>& measure);

/// An agent with the `tools` strategy and the tool `add`, whose paths start at the build folder.
/// `toml` is the rest of its manifest.
std::string adderManifest(const std::string& toml);

// Inline, so that a benchmark of libmortise links no second host.
inline agent::AgentPtr adderAgent(const std::string& toml,
                                  std::vector<std::string> overrides = {}) {
  return agent::Agent::load({.name = "bench.toml",
                             .folder = test::buildDir(),
                             .text = adderManifest(toml),
                             .overrides = std::move(overrides)});
}

}  // namespace mortise::bench
