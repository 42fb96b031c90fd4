#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "api/mailbox.hpp"
#include "api/program_callbacks.hpp"
#include "run/supervisor/supervisor.hpp"

namespace mortise::api {

/// The operations of libmortise, which docs/embedding-api.md lists. Any number of threads may use
/// one.
class Host {
 public:
  Host(const Json& options, KeepAlive keep_alive);

  /// Gives nothing for an operation that it does not know. Throws an Error.
  std::optional<Json> perform(std::string_view operation, const Json& input,
                              const Callback& callback);

  const KeepAlive& keepAlive() const { return keep_alive_; }
  const Mailbox& mailbox() const { return mailbox_; }

  /// Interrupts every run, refuses new ones, and waits until all have stopped.
  void close();

 private:
  struct Operation;
  static const Operation* findOperation(std::string_view name);

  Json addTool(const Json& input, const Callback& callback);
  Json addModel(const Json& input, const Callback& callback);
  Json addPolicy(const Json& input, const Callback& callback);
  Json load(const Json& input, const Callback& output_checks);
  Json unload(const Json& input, const Callback& callback);
  Json start(const Json& input, const Callback& listener);
  Json resume(const Json& input, const Callback& listener);
  Json poll(const Json& input, const Callback& callback);
  Json message(const Json& input, const Callback& callback);
  Json file(const Json& input, const Callback& callback);
  Json cancel(const Json& input, const Callback& callback);
  Json report(const Json& input, const Callback& callback);
  Json list(const Json& input, const Callback& callback);
  Json forget(const Json& input, const Callback& callback);

  agent::AgentPtr findAgent(const Json& input);
  agent::AgentPtr currentAgent(const store::RunRecord& record);
  /// Does the job on this thread, or launches it if `input` says not to wait.
  Json submit(run::RunJob job, const Json& input, const Callback& listener);

  KeepAlive keep_alive_;  // first, so that it goes last
  std::shared_ptr<ProgramCallbacks> callbacks_ = std::make_shared<ProgramCallbacks>();
  Mailbox mailbox_;
  run::Supervisor supervisor_;

  std::mutex mutex_;
  std::map<std::string, agent::AgentPtr> agents_;  // guarded by mutex_
};

/// Throws an Error of kind `usage` unless the `input` of an operation fits `shape`.
void checkInput(std::string_view operation, const types::Type& shape, const Json& input);

}  // namespace mortise::api
