// The services of docs/abi.md that need a run.
#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "agent/agent.hpp"
#include "loader/basic_services.hpp"
#include "run/run.hpp"

namespace mortise::run {

/// Who is asking for services.
struct Caller {
  std::shared_ptr<RunHandle> run;
  agent::AgentPtr agent;
  std::string instance;
  std::string key;
  Cancellation cancellation;
  bool safe_to_repeat = false;
  bool withholds_progress = false;  ///< only its numbers are passed on
};

/// Those that do no I/O, and so are open to strategies too.
class RunServices : public loader::BasicServices {
 public:
  explicit RunServices(Caller caller)
      : BasicServices(caller.instance), caller_(std::move(caller)) {}

  loader::Outcome request(std::string_view operation, const Json& input) override;
  bool cancelled() const override { return caller_.cancellation.requested(); }
  loader::CallLimits limits() const override {
    return {caller_.cancellation, caller_.safe_to_repeat, scope()};
  }
  manifest::RunValues runValues() const override { return caller_.run->request().values(); }

 protected:
  const Caller& caller() const { return caller_; }
  const std::string& scope() const { return caller_.run->request().scope; }
  store::NoteSpace noteSpace() const {
    return {scope(), store::ofUser(caller_.instance, caller_.run->request().user)};
  }
  JsonObject context() const;

 private:
  Caller caller_;
};

/// All of them, for a tool or a retriever.
class CallServices final : public RunServices {
 public:
  using RunServices::RunServices;

  loader::Outcome request(std::string_view operation, const Json& input) override;

  /// Whether the call is not safe to repeat, and sent a request that a server may have acted on
  /// without saying so.
  bool isInDoubt() const { return in_doubt_; }

 private:
  loader::Outcome http(const Json& input);
  loader::Outcome timedContext() const;
  loader::Outcome notes(const Json& input) const;
  loader::Outcome embed(const Json& input) const;

  std::atomic<bool> in_doubt_ = false;
};

}  // namespace mortise::run
