// Each command returns the program's exit status, or throws an Error.
#pragma once

#include "cli/options.hpp"
#include "cli/terminal/console.hpp"

namespace mortise::cli {

namespace exit_status {
inline constexpr int done = 0;
inline constexpr int failed = 1;
inline constexpr int usage = 2;
inline constexpr int paused = 3;
inline constexpr int limit = 4;
}  // namespace exit_status

using Command = int (*)(const Options&, Console&);

int runCommand(const Options& options, Console& console);
int chatCommand(const Options& options, Console& console);
int resumeCommand(const Options& options, Console& console);
int replayCommand(const Options& options, Console& console);
int callCommand(const Options& options, Console& console);
int mcpCommand(const Options& options, Console& console);
int serveCommand(const Options& options, Console& console);

int searchCommand(const Options& options, Console& console);
int indexCommand(const Options& options, Console& console);

int evalCommand(const Options& options, Console& console);

int runsCommand(const Options& options, Console& console);
int showCommand(const Options& options, Console& console);
int cancelCommand(const Options& options, Console& console);
int forgetCommand(const Options& options, Console& console);

int newCommand(const Options& options, Console& console);
int checkCommand(const Options& options, Console& console);
int toolsCommand(const Options& options, Console& console);
int validateCommand(const Options& options, Console& console);

int packCommand(const Options& options, Console& console);
int lockCommand(const Options& options, Console& console);
int loginCommand(const Options& options, Console& console);

}  // namespace mortise::cli
