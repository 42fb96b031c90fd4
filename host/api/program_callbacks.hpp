#pragma once

#include <memory>
#include <mutex>

#include "agent/instances/embedder.hpp"
#include "api/callback.hpp"

namespace mortise::api {

/// The tools, models and policies that a program has added to a host. Any number of threads may use
/// it.
class ProgramCallbacks {
 public:
  ProgramCallbacks();

  // Each takes the input of its operation, and throws an Error that says what is wrong with it.
  void addTool(const Json& input, Callback callback);
  void addModel(const Json& input, Callback callback);
  void addPolicy(const Json& input, Callback callback);

  /// All that has been added so far, and what checks the output of the agent that it is for.
  std::shared_ptr<const agent::Embedder> current(Callback output_checks = nullptr) const;

 private:
  class SharedTools;

  mutable std::mutex mutex_;
  agent::Embedder embedder_;  // guarded by mutex_

  // A program's tools tend to share its state, so all but the `concurrent` ones take turns.
  std::shared_ptr<SharedTools> shared_tools_;
  std::shared_ptr<loader::Instance> shared_instance_;
};

}  // namespace mortise::api
