// Which untrusted words a model may have read. The host assumes that it obeys them.
// docs/security.md has the rules.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "agent/tool.hpp"
#include "run/report.hpp"

namespace mortise::run {

/// The names of the untrusted sources. Each branch of a run has its own, which starts as that of
/// the branch above it, so what one may do never depends on how far another has got.
using Exposure = std::set<std::string>;

void addSources(Exposure& exposure, const std::vector<std::string>& sources);
std::vector<std::string> listSources(const Exposure& exposure);

/// The name of a tool or a retriever as a source, with the route to the agent that has it.
std::string sourceName(std::string_view holder, std::string_view name);

/// The sources of any words that a call of `tool` gives. `within` is the exposure of the agent
/// behind it, if there is one.
std::vector<std::string> sourcesBehind(const agent::Tool& tool, const Exposure& within = {});

/// Whether `value` is what the tool's signature promises, and that leaves no room for words.
bool isWordless(const agent::Tool& tool, const Json& value);

/// The sources of a recorded result. One that has no mark is judged by `tool` as that is now, since
/// the first release marked none, and a manifest may change. `tool` is null if it is gone.
std::vector<std::string> sourcesOf(const journal::Result& result, const agent::Tool* tool,
                                   const Exposure& within = {});

/// All the sources that a journal names, for a run that left no report.
std::vector<std::string> sourcesIn(const std::vector<Record>& records);

}  // namespace mortise::run
