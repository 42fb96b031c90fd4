// What a person who decides a call is shown of the conversation since it began to wait.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "run/report.hpp"

namespace mortise::run {

/// The turns that came after a run. A call of that run which waits may no longer be wanted, so it
/// has another id after each, and a decision that was made without seeing them is refused.
class LaterTurns {
 public:
  LaterTurns(store::Store& store, const store::RunRecord& run);

  bool empty() const { return inputs_.empty(); }
  void showIn(Pending& pending) const;

  /// Throws an Error of kind `conflict` unless `id` is the one that `pending` has now.
  void checkSeen(const std::string& id, Pending pending) const;

  /// A call's id as the journal has it.
  static std::string_view journalId(std::string_view id) { return id.substr(0, id.find('@')); }

 private:
  std::int64_t latest_ = 0;          // the number of its run
  std::vector<std::string> inputs_;  // of the last few, the oldest first
};

/// The run's report, whose pending calls show the later turns.
Report currentReport(store::Store& store, const store::RunRecord& record);

}  // namespace mortise::run
