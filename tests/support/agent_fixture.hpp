// An agent with a scripted model, real plugins and a real store, in a folder of its own.
//
//   useProbe();
//   server.script({call("add", R"({"a": 1, "b": 2})"), say("It is 3.")});
//   EXPECT_EQ(run().answer, "It is 3.");
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "run/supervisor/supervisor.hpp"
#include "support/files.hpp"
#include "support/matchers.hpp"
#include "support/model_server.hpp"
#include "support/program.hpp"
#include "support/waiting.hpp"

namespace mortise::test {

class AgentFixture : public testing::Test {
 public:
  AgentFixture();

  /// Adds TOML to the end of the manifest, which starts with [agent] and [model].
  void configure(std::string_view toml);

  /// Uses one of manifests/ in its place, pointed at the scripted model.
  void useShipped(const std::string& name);

  /// Overrides a key, as --set does.
  void set(std::string assignment);

  /// Adds an instance of one of tests/plugins/. More of its keys may follow through `configure`.
  void useFixture(const std::string& name);

  /// Adds the probe, with its log turned on.
  void useProbe();

  /// Loaded when first needed, and again after a change or `restart`.
  const agent::AgentPtr& agent();

  /// Drops the loaded agent, as the end of a process would.
  void restart() { agent_.reset(); }

  /// These use `request` for the scope, the conversation and the context.
  run::Report run(std::string input = "Go.");
  run::Report callTool(std::string tool, std::string arguments = "{}");

  /// The result of a call that must succeed, or the error of one that must not.
  std::string resultOf(std::string tool, std::string arguments = "{}");
  std::string errorOf(std::string tool, std::string arguments = "{}");

  /// Decides the first call that waits, and goes on.
  run::Report decide(const run::Report& paused, run::Verdict verdict, std::string text = {});

  /// The bodies of a run's entries of one kind.
  std::vector<Json> entries(const run::Report& report, std::string_view kind);

  /// The lines of the probe's log, its calls as `add {"a":1,"b":2}`, and its searches.
  std::vector<Json> probeLog() const;
  std::vector<std::string> ran() const;
  std::vector<std::string> queries() const;

  // The built program, with the same store. The word AGENT stands for the manifest and its
  // overrides.
  Finished mortise(const std::vector<std::string>& arguments, std::string_view input = {});
  Program startMortise(const std::vector<std::string>& arguments, bool terminal = false);

  TempFolder folder;
  ModelServer server;
  run::Supervisor supervisor;
  run::Request request;
  run::Controls controls;
  ProgramOptions program;

 private:
  std::filesystem::path manifest_;
  std::vector<std::string> overrides_;
  agent::AgentPtr agent_;
};

/// Matches a report with this status, and shows the whole report if it has another.
testing::Matcher<const run::Report&> hasStatus(store::Status status);

}  // namespace mortise::test

namespace mortise::run {

void PrintTo(const Report& report, std::ostream* out);

}  // namespace mortise::run
