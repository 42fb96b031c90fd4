// Forgetting runs, together with what the later turns of their conversations have kept of them.
#pragma once

#include <stop_token>
#include <string>

#include "store/store.hpp"

namespace mortise::run {

/// As Store::forget, and it erases the summaries and ledgers of later turns. A turn that has not
/// ended needs its own to go on, so it loses them in `finishForgetting`.
store::Forgotten forgetRuns(store::Store& store, const store::RunFilter& filter,
                            const std::stop_token& hurry = {});

/// Call it once a turn of a conversation has ended. It logs a failure, and does not throw.
void finishForgetting(store::Store& store, const std::string& scope, const std::string& id);

}  // namespace mortise::run
