// What a scope may use over all its runs. The store keeps the count, in the same step as the entry
// that is charged for, so runs on any replica cannot pass a quota between them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agent/tool.hpp"
#include "base/error.hpp"
#include "run/report.hpp"
#include "store/store.hpp"

namespace mortise::run {

/// A scope has used up one of `limits.per_scope`.
struct ScopeLimitError : Error {
  ScopeLimitError(std::string_view limit, Duration per, Duration wait);

  Duration retry_after;
};

/// The quotas of one scope, for one run. Any number of threads may use it.
class Quotas {
 public:
  /// `agent` is the name of the one at the top.
  Quotas(store::Store& store, std::string scope, std::string agent)
      : store_(store), scope_(std::move(scope)), agent_(std::move(agent)) {}

  /// Stores a new run, or throws a ScopeLimitError.
  std::unique_ptr<store::Claim> create(const store::NewRun& run,
                                       const manifest::ScopeLimits& limits) const;

  /// Throws a ScopeLimitError if the scope's tokens or money are spent.
  void checkSpending(const manifest::ScopeLimits& limits) const;

  /// For a reply, which has been paid for already and so is never refused.
  std::vector<store::Charge> chargesFor(const model::Usage& usage,
                                        const manifest::ScopeLimits& limits) const;

  /// Whether the charge would be taken now.
  bool hasRoomFor(const store::Charge& charge) const;

 private:
  store::Store& store_;
  std::string scope_;
  std::string agent_;
};

/// A call's share of its tool's quota, if it takes any. `agent` is the name of the one that has the
/// tool, and `arguments` have their bound values.
std::optional<store::Charge> shareOf(std::string_view agent, const agent::Tool& tool,
                                     Json arguments);

}  // namespace mortise::run
