#include "loader/per_scope.hpp"

#include "base/concurrency/lru_cache.hpp"
#include "base/error.hpp"

namespace mortise::loader {
namespace {

class PerScopePlugin final : public Plugin {
 public:
  using Start = std::function<std::shared_ptr<Instance>(const std::string&)>;

  PerScopePlugin(std::shared_ptr<Instance> unscoped, Start start)
      : unscoped_(std::move(unscoped)), start_(std::move(start)) {}

  bool enforcesDeadline() const override { return unscoped_->plugin().enforcesDeadline(); }
  std::size_t maxCalls() const override { return unscoped_->plugin().maxCalls(); }

  Outcome invoke(std::string_view operation, std::string_view json, Services& services) override {
    std::shared_ptr<Instance> instance;
    try {
      instance = instanceFor(services.runValues().scope);
    } catch (const Error& error) {
      return Outcome::failure(Status::failed, fmt::format("nothing was done: {}", error.what()));
    }
    return instance->plugin().invoke(operation, json, services);
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::shared_ptr<Instance> instance;  // guarded by mutex
  };

  std::shared_ptr<Instance> instanceFor(const std::string& scope) {
    if (scope.empty()) return unscoped_;
    const std::shared_ptr<Slot> slot = slots_.get(scope);
    const std::scoped_lock lock(slot->mutex);
    if (!slot->instance) slot->instance = start_(scope);
    return slot->instance;
  }

  std::shared_ptr<Instance> unscoped_;
  Start start_;
  LruCache<std::string, Slot> slots_{max_scopes_with_processes};
};

}  // namespace

std::shared_ptr<Instance> perScope(
    std::shared_ptr<Instance> unscoped, bool concurrent,
    std::function<std::shared_ptr<Instance>(const std::string& scope)> start) {
  std::string name = unscoped->name();
  auto plugin = std::make_unique<PerScopePlugin>(std::move(unscoped), std::move(start));
  return std::make_shared<Instance>(std::move(name), std::move(plugin), concurrent);
}

}  // namespace mortise::loader
