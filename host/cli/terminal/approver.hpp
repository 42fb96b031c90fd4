// Showing a pending call to the user, and getting their decision.
#pragma once

#include <optional>
#include <string>

#include "cli/terminal/console.hpp"
#include "run/gate/decision.hpp"

namespace mortise::cli {

/// Shows all of the call, and asks. Gives nothing if the person leaves it for later.
std::optional<run::Decision> askInPlace(const run::Pending& pending, const Console& console);

/// Says what waits, and prints the commands that decide it. `store` is the flag's value, or empty.
void explainPause(const run::Report& report, const std::string& store, const Console& console);

/// `word` as a shell would read it back.
std::string shellQuoted(const std::string& word);

/// What a printed command must end with to use `store`, which is the flag's value, or empty.
std::string storeFlag(const std::string& store);

/// The start of the command that resumes a run, quoted for a shell.
std::string resumeCommandLine(const std::string& run, const std::string& store);

/// The name under which this user's decisions are recorded.
std::string userName();

}  // namespace mortise::cli
