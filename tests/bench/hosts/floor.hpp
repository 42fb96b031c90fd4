// The floor: the least that any host must do. It sends the same requests with libcurl, from one
// thread, but parses no JSON and checks nothing.
#pragma once

#include <functional>
#include <map>
#include <string>

namespace mortise::bench {

using FloorFlags = std::map<std::string, std::string>;

/// Keeps a reply or a result. `position` counts from 0 in each run.
using Journal = std::function<void(long run, long position, const std::string& text)>;

/// Does the job that the arguments give, and returns the exit status.
int runFloor(int count, char** arguments,
             const std::function<Journal(const FloorFlags&)>& open_journal);

}  // namespace mortise::bench
