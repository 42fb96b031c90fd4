// Testing a plugin in the real host, so that every call passes the real gate. It needs no model and
// no test framework, and suits any. mortise_add_plugin_test() defines MORTISE_PLUGIN_FOLDER.
#pragma once

#include <deque>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <mortise/host.hpp>

namespace mortise {

/// An agent that has one plugin, and a model that says what the test tells it to.
class PluginTest {
 public:
  // `toml` is the rest of the plugin's table in the agent's manifest, and any tables after it.
  static PluginTest ofTools(const std::filesystem::path& folder, std::string_view toml = {});
  static PluginTest ofStrategy(const std::filesystem::path& folder, std::string_view toml = {});

  PluginTest(const PluginTest&) = delete;
  PluginTest& operator=(const PluginTest&) = delete;
  ~PluginTest() = default;

  /// For adding tools before the first call or run, and for deciding what is pending.
  const Host& host() const { return host_; }

  /// A result is the report's `answer`, and a refusal or a failure its `error`, as a model would
  /// read them. A retriever is the tool search<Name>.
  Report call(std::string_view tool, JsonObject arguments = {}, const RunOptions& options = {});

  /// Each of the model's `replies` is a string, or made by `callOf`.
  Report run(std::string_view task, const std::vector<Json>& replies,
             const RunOptions& options = {});

  /// What the model was sent, as Chat Completions requests.
  const std::vector<Json>& requests() const { return requests_; }

 private:
  explicit PluginTest(std::string manifest);
  const Agent& agent();
  Json nextReply(const Json& request);

  std::string manifest_;
  std::deque<Json> replies_;
  std::vector<Json> requests_;
  Host host_;  // after what its model uses
  std::optional<Agent> agent_;
};

/// A reply of the model that calls one tool.
Json callOf(std::string_view tool, JsonObject arguments = {});

/// Checks for a test that has no framework. Each failure is printed with the whole report.
class Expectations {
 public:
  void answer(const Report& report, std::string_view expected);
  void answerHas(const Report& report, std::string_view words);
  void errorHas(const Report& report, std::string_view words);

  /// For `main` to return.
  int status() const { return failures_ == 0 ? 0 : 1; }

 private:
  void fail(const Report& report, std::string_view wanted, std::string_view words);

  int failures_ = 0;
};

}  // namespace mortise
