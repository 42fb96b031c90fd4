#pragma once

#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "agent/agent.hpp"
#include "journal/entries.hpp"

namespace mortise::run {

/// The tools that have succeeded in a run or its conversation, for `after`. Its branches share it.
class Prerequisites {
 public:
  /// Call it with each finished call. `tool` is null if it is gone.
  void add(const agent::Tool* tool, const journal::Result& result) {
    if (!tool || !result.ran || result.failed) return;
    const std::scoped_lock lock(mutex_);
    succeeded_.insert(tool);
  }

  /// Those of `names`, which are tools of `agent`, that have not.
  std::vector<std::string> missing(const agent::Agent& agent,
                                   std::vector<std::string> names) const {
    const std::scoped_lock lock(mutex_);
    std::erase_if(names, [&](const std::string& name) {
      return succeeded_.contains(agent.allTools().find(name));
    });
    return names;
  }

 private:
  mutable std::mutex mutex_;
  std::set<const agent::Tool*> succeeded_;  // guarded by mutex_
};

}  // namespace mortise::run
