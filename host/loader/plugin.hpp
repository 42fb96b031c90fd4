// The two sides of the plugin boundary, as C++. docs/abi.md lists the operations.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include <fmt/format.h>

#include "base/concurrency/cancellation.hpp"
#include "loader/outcome.hpp"
#include "manifest/context.hpp"

namespace mortise::loader {

/// When one operation must give up, and whether it may be tried again.
struct CallLimits {
  Cancellation cancellation;
  bool safe_to_repeat = false;
  std::string_view scope;  ///< whose operation it is
};

/// The host, as one operation of a plugin sees it.
class Services {
 public:
  virtual ~Services() = default;

  /// A request that makes no sense may throw: the plugin is told that it failed, and why.
  virtual Outcome request(std::string_view operation, const Json& input) = 0;

  virtual bool cancelled() const = 0;
  virtual CallLimits limits() const { return {}; }

  /// Of the run that the operation is for, if it is for one.
  virtual manifest::RunValues runValues() const { return {}; }
};

/// `services.request`, with anything that it throws as the plugin is to be told of it.
inline Outcome answerRequest(Services& services, std::string_view operation,
                             const Json& input) try {
  return services.request(operation, input);
} catch (const std::exception& error) {
  return Outcome::failure(Status::failed, fmt::format("{}: {}", operation, error.what()));
}

/// Something that answers a plugin's operations, wherever its code lives.
class Plugin {
 public:
  virtual ~Plugin() = default;

  virtual Outcome invoke(std::string_view operation, std::string_view json, Services& services) = 0;

  /// Whether `invoke` always returns soon after it is cancelled, as it can when the work is done in
  /// another process. It is then called on the caller's own thread.
  virtual bool enforcesDeadline() const { return false; }

  /// How many calls it can have under way in one place, as in a worker.
  virtual std::size_t maxCalls() const { return SIZE_MAX; }
};

/// A plugin's code. As a Plugin, it answers the operations that need no instance.
class Module : public Plugin {
 public:
  /// Throws an Error of kind `manifest` with the plugin's reason if it will not start.
  virtual std::unique_ptr<Plugin> create(std::string_view json, Services& services) = 0;
};

}  // namespace mortise::loader
