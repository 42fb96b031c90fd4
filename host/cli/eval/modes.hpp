// The two things that `mortise eval` does. Each returns the exit status.
#pragma once

#include "cli/commands.hpp"

namespace mortise::cli {

int compareAgents(const Options& options, Console& console);

/// For --generate. Each question is written as it comes, so an interruption loses none.
int draftQuestions(const Options& options, Console& console);

}  // namespace mortise::cli
