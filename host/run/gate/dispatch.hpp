#pragma once

#include <functional>
#include <string>

#include "agent/agent.hpp"
#include "run/run.hpp"

namespace mortise::run {

/// One operation of a tool or a retriever, to be done for a run.
struct Dispatch {
  loader::Instance& instance;
  std::string_view operation;
  std::string json;
  std::string key;
  Duration timeout;
  std::optional<Duration> patience;  ///< as an Applicant's; by default, the timeout
  bool safe_to_repeat = true;
  bool overlaps = false;            ///< likewise
  bool withholds_progress = false;  ///< its messages are dropped, since no policy sees those

  /// Called before each try, when nothing else stands in its way. It may throw to prevent it.
  std::function<void()> before_start;
};

/// Waits until the instance is free, calls it within the timeout, and after a transient failure
/// tries twice more if that is safe. The status is `busy` if nothing ran.
/// Throws if the run stopped meanwhile, or if the plugin says that it must.
loader::Outcome dispatch(Run& run, const agent::AgentPtr& agent, const Dispatch& work);

/// One try, which goes on even if the run stops.
loader::Outcome dispatchAlone(const std::shared_ptr<RunHandle>& run, const agent::AgentPtr& agent,
                              const Dispatch& work);

/// Tells the instances that the run used that it has ended. What they answer changes nothing.
void announceEnd(Run& run, const agent::AgentPtr& agent, store::Status status);

}  // namespace mortise::run
