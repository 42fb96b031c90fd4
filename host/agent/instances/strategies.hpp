#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "agent/instances/starting.hpp"
#include "manifest/release.hpp"

namespace mortise::agent {

/// How deeply strategies may run one another.
inline constexpr int max_strategy_depth = 8;

/// A strategy with options that fit, ready to run.
struct Strategy {
  std::string name;
  std::shared_ptr<loader::Instance> instance;
  std::string options;   ///< as JSON, with defaults filled in
  bool streams = false;  ///< as its manifest says
};

/// The strategy plugins of one agent. Each is started once. Any number of threads may use this.
class Strategies {
 public:
  /// `facts` are the agent's `tools`, `sources` and `roles`, for strategies to check options by.
  /// If a fault hides some, there are none, and no strategy checks. The lock must outlive it.
  Strategies(std::filesystem::path folder, const loader::Lock& lock,
             std::optional<JsonObject> facts, bool prefers_workers)
      : folder_(std::move(folder)),
        lock_(lock),
        facts_(std::move(facts)),
        prefers_workers_(prefers_workers) {}

  /// Checks a [strategy] table and those nested in it. `depth` counts the tables around it.
  std::optional<Strategy> load(const manifest::StrategySettings& settings, Findings& findings,
                               int depth = 0);

  /// A table like [strategy], from a strategy that is running. Throws an Error of kind `manifest`.
  Strategy choose(const Json& table);

  /// Of the plugins that have been started, by their keys in a lock.
  std::map<std::string, manifest::Release> releases();

 private:
  struct Started {
    std::string key;  ///< in a lock
    loader::Package package;
    JsonObject setup;
    std::shared_ptr<loader::Instance> instance;

    Strategy with(const Json& options) const {
      const manifest::PluginManifest& plugin = package.manifest();
      return {plugin.name, instance, writeJson(options), plugin.strategy->streams};
    }
  };

  manifest::StrategySettings settingsIn(manifest::Setting table) const;
  const Started* start(const manifest::StrategySettings& settings, Diagnostics& diagnostics);
  static std::optional<Json> fittedOptions(const Started& plugin, const manifest::Setting& options,
                                           Diagnostics& diagnostics);

  std::filesystem::path folder_;
  const loader::Lock& lock_;
  std::optional<JsonObject> facts_;
  bool prefers_workers_;
  std::mutex mutex_;
  std::map<std::string, Started> started_;  // by isolation, and path or name; guarded by mutex_
};

}  // namespace mortise::agent
