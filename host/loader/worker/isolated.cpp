#include "loader/worker/isolated.hpp"

#include "base/concurrency/cancellable_mutex.hpp"
#include "base/concurrency/weak_cache.hpp"
#include "loader/worker/python.hpp"
#include "loader/worker/worker_pool.hpp"

namespace mortise::loader {
namespace {

using Fate = Worker::Fate;

/// An instance in workers. It decides which operations are tried again after a crash.
class IsolatedInstance final : public Plugin {
 public:
  IsolatedInstance(WorkerSpec spec, std::string setup, PendingWorker first)
      : workers_(std::move(spec), std::move(setup), std::move(first)) {}

  bool enforcesDeadline() const override { return true; }
  std::size_t maxCalls() const override { return max_channels; }

  Outcome invoke(std::string_view operation, std::string_view json, Services& services) override {
    const CallLimits limits = services.limits();
    if (operation == "ended")
      return workers_.tellAll(operation, json, services, limits.cancellation);
    const std::string scope(limits.scope);
    const auto try_once = [&](bool exclusive) {
      return workers_.attempt({scope, exclusive}, operation, json, services, limits.cancellation);
    };

    // A strategy can be run again from the journal, so it loses nothing in another's crash.
    const bool is_strategy = operation == "run";
    const bool exclusive = !limits.safe_to_repeat && !is_strategy;
    Worker::Attempt last = try_once(exclusive);
    // The worker had died before the request was sent. Nothing ran, so any call may go to a new
    // one.
    if (last.fate == Fate::unsent) last = try_once(exclusive);
    if (is_strategy && last.fate == Fate::crashed_together) {
      workers_.suspect(scope, WorkerPool::Offence::crash);
      return Outcome::failure(Status::transient, last.outcome.text());
    }

    if ((last.fate == Fate::crashed_together && limits.safe_to_repeat) ||
        last.fate == Fate::unsent) {
      // Any of the calls in a crash may have caused it. Each is tried again apart from other
      // scopes, and from its own scope's other retries, so that the guilty one takes none of them
      // with it.
      const std::shared_ptr<CancellableMutex> mutex =
          retrying_.get(workers_.keepsScopesApart() ? scope : "");
      if (const CancellableMutex::Lock lock = mutex->lock(limits.cancellation))
        last = try_once(true);
    }
    return std::move(last.outcome);
  }

 private:
  WorkerPool workers_;
  WeakCache<std::string, CancellableMutex> retrying_;
};

/// Its first instance takes over the worker that answered `describe` and `check`.
class IsolatedModule final : public Module {
 public:
  explicit IsolatedModule(WorkerSpec spec) : spec_(std::move(spec)) {
    pending();
    if (!spec_.plugin.python.empty()) addPythonTools(spec_.plugin, pending());
  }

  const manifest::PluginManifest& plugin() const { return spec_.plugin; }

  Outcome invoke(std::string_view operation, std::string_view json, Services& services) override {
    return pending().invoke(operation, json, services);
  }

  std::unique_ptr<Plugin> create(std::string_view json, Services& services) override {
    PendingWorker first = std::move(pending());
    pending_.reset();
    first.create(json, services);
    return std::make_unique<IsolatedInstance>(spec_, std::string(json), std::move(first));
  }

 private:
  PendingWorker& pending() {
    return pending_ ? *pending_ : pending_.emplace(spec_, std::stop_token());
  }

  WorkerSpec spec_;
  std::optional<PendingWorker> pending_;
};

}  // namespace

std::shared_ptr<Module> loadIsolated(manifest::PluginManifest& plugin, const Placement& placement,
                                     std::shared_ptr<Provenance> provenance) {
  auto module =
      std::make_shared<IsolatedModule>(WorkerSpec{plugin, placement, std::move(provenance)});
  plugin = module->plugin();
  return module;
}

}  // namespace mortise::loader
