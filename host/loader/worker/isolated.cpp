#include "loader/worker/isolated.hpp"

#include <system_error>
#include <tuple>

#include <sys/stat.h>

#include "base/concurrency/cancellable_mutex.hpp"
#include "base/concurrency/threads.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "loader/basic_services.hpp"
#include "loader/drift.hpp"
#include "loader/worker/launch.hpp"
#include "loader/worker/worker.hpp"

namespace mortise::loader {
namespace {

/// For each of loading, `describe`, `check` and `create`.
constexpr std::chrono::minutes time_to_start{1};

/// Tells one version of a file from another.
struct FileStamp {
  std::pair<dev_t, ino_t> identity;
  std::tuple<off_t, time_t, long> contents;

  bool operator==(const FileStamp&) const = default;
};

std::optional<FileStamp> stampOf(const std::filesystem::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return std::nullopt;
  return FileStamp{{status.st_dev, status.st_ino},
                   {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec}};
}

/// All that it takes to start a worker.
struct Blueprint {
  manifest::PluginManifest plugin;
  Placement placement;
};

/// A worker on its way into service, and the version of the library that it loaded.
class Recruit final : public Plugin {
 public:
  Recruit(const Blueprint& blueprint, std::stop_token stop)
      : stamp(stampOf(blueprint.plugin.library)), stop_(std::move(stop)) {
    try {
      worker = std::make_shared<Worker>(workerFor(blueprint.plugin, blueprint.placement),
                                        blueprint.placement.sandbox.network, patience());
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::cancelled) throw;
      throw Error(ErrorKind::manifest, "the library did not load within {}",
                  formatDuration(time_to_start));
    }
  }

  Outcome invoke(std::string_view operation, std::string_view json, Services& services) override {
    const Cancellation cancellation = patience();
    Outcome outcome = worker->perform(operation, json, services, cancellation).outcome;
    if (outcome.ok() || !cancellation.requested()) return outcome;
    return Outcome::failure(Status::lost, "it took over " + formatDuration(time_to_start));
  }

  void create(std::string_view setup, Services& services) {
    const Outcome outcome = invoke("create", setup, services);
    if (outcome.ok()) return;
    const bool explained = outcome.status != Status::lost;
    throw Error(ErrorKind::manifest, "{}{}", explained ? "" : "it did not start: ", outcome.text());
  }

  std::optional<FileStamp> stamp;
  std::shared_ptr<Worker> worker;

 private:
  Cancellation patience() const { return Cancellation{stop_}.within(time_to_start); }

  std::stop_token stop_;
};

/// Each call shares in the ownership of its worker. So one that is no longer current goes on with
/// the calls that it has, and ends with the last of them.
class IsolatedInstance final : public Plugin {
 public:
  IsolatedInstance(Blueprint blueprint, std::string setup, Recruit first)
      : blueprint_(std::move(blueprint)),
        setup_(std::move(setup)),
        current_(std::move(first.worker)),
        stamp_(first.stamp) {}

  ~IsolatedInstance() override {
    stop_.request_stop();
    if (starter_.joinable()) starter_.join();
  }

  IsolatedInstance(const IsolatedInstance&) = delete;
  IsolatedInstance& operator=(const IsolatedInstance&) = delete;

  bool enforcesDeadline() const override { return true; }

  Outcome invoke(std::string_view operation, std::string_view json, Services& services) override {
    const CallLimits limits = services.limits();
    const auto again = [&] { return attempt(operation, json, services, limits.cancellation); };
    Worker::Attempt last = again();
    if (last.fate == Worker::Fate::unsent) last = again();
    const bool suspect = last.fate == Worker::Fate::crashed_together && limits.safe_to_repeat;
    if (suspect || last.fate == Worker::Fate::unsent) {
      // One at a time, the call that is to blame takes no other with it.
      const CancellableMutex::Lock lock = suspects_.lock(limits.cancellation);
      if (lock) last = again();
    }
    return std::move(last.outcome);
  }

 private:
  Worker::Attempt attempt(std::string_view operation, std::string_view json, Services& services,
                          const Cancellation& cancellation) {
    std::shared_ptr<Worker> worker;
    try {
      worker = readyWorker(operation != "ended", cancellation);
    } catch (const Error& error) {
      return {Worker::Fate::given_up, Outcome::failure(Status::failed, error.what())};
    } catch (const std::system_error&) {
      return {Worker::Fate::given_up,
              Outcome::failure(Status::transient, "the host had no thread to start its worker")};
    }
    if (!worker) return {Worker::Fate::answered, {}};
    Worker::Attempt result = worker->perform(operation, json, services, cancellation);
    if (!worker->sound()) retire(worker);
    return result;
  }

  /// Gives null only if there is none, and none is `needed`.
  std::shared_ptr<Worker> readyWorker(bool needed, const Cancellation& cancellation) {
    std::unique_lock lock(mutex_);
    if (!needed) return current_;
    for (;;) {
      if (!starting_ && (libraryWasReplaced() || !current_ || !current_->sound())) {
        // On a thread of its own, since a start may take longer than any one call can wait.
        if (starter_.joinable()) starter_.join();
        starter_ = startThread([this] { replaceWorker(); });
        starting_ = true;
      }
      if (!cancellation.wait(started_, lock, [&] { return !starting_; })) cancellation.check();
      if (current_) return current_;
      if (!trouble_.empty()) {
        throw Error(ErrorKind::plugin, "its worker is not running: {}", trouble_);
      }
    }
  }

  /// While there is no file, as in the middle of a build, the old one serves.
  bool libraryWasReplaced() {
    const auto stamp = stampOf(blueprint_.plugin.library);
    if (!stamp || stamp == stamp_) return false;
    // Writing over a library spoils the code of whoever has it loaded.
    if (current_ && stamp_ && stamp->identity == stamp_->identity) current_->condemn();
    stamp_ = stamp;
    return true;
  }

  void retire(const std::shared_ptr<Worker>& worker) {
    const std::scoped_lock lock(mutex_);
    if (current_ != worker) return;
    current_.reset();
    trouble_.clear();
  }

  /// The old worker stays until the new library is known to fit the manifest. It goes before the
  /// new instance is created, which may need a port or a lock that the old one holds.
  void replaceWorker() noexcept {
    std::string trouble;
    try {
      Recruit recruit(blueprint_, stop_.get_token());
      Diagnostics diagnostics;
      checkDrift(blueprint_.plugin, recruit, diagnostics);
      diagnostics.throwIfAny();
      exchangeWorker(nullptr);
      BasicServices services(blueprint_.plugin.name);
      recruit.create(setup_, services);
      exchangeWorker(std::move(recruit.worker));
    } catch (const std::exception& error) {
      trouble = error.what();
    }
    if (!trouble.empty() && !stop_.stop_requested()) {
      logAt(LogLevel::warning, "{}: a new worker did not start: {}", blueprint_.plugin.name,
            trouble);
    }
    const std::scoped_lock lock(mutex_);
    if (current_ && !current_->sound()) current_.reset();
    trouble_ = std::move(trouble);
    starting_ = false;
    started_.notify_all();
  }

  std::shared_ptr<Worker> exchangeWorker(std::shared_ptr<Worker> worker) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(current_, std::move(worker));
  }

  const Blueprint blueprint_;
  const std::string setup_;
  CancellableMutex suspects_;  // held by a call that is tried again after a crash
  std::stop_source stop_;

  std::mutex mutex_;  // guards all below
  std::condition_variable_any started_;
  std::shared_ptr<Worker> current_;
  std::optional<FileStamp> stamp_;  // of the latest library that was tried
  std::string trouble_;             // why the latest start failed
  bool starting_ = false;
  std::thread starter_;
};

/// Its first instance takes over the worker that answered `describe` and `check`.
class IsolatedModule final : public Module {
 public:
  explicit IsolatedModule(Blueprint blueprint) : blueprint_(std::move(blueprint)) { recruit(); }

  Outcome invoke(std::string_view operation, std::string_view json, Services& services) override {
    return recruit().invoke(operation, json, services);
  }

  std::unique_ptr<Plugin> create(std::string_view json, Services& services) override {
    Recruit first = std::move(recruit());
    recruit_.reset();
    first.create(json, services);
    return std::make_unique<IsolatedInstance>(blueprint_, std::string(json), std::move(first));
  }

 private:
  Recruit& recruit() {
    return recruit_ ? *recruit_ : recruit_.emplace(blueprint_, std::stop_token());
  }

  Blueprint blueprint_;
  std::optional<Recruit> recruit_;
};

}  // namespace

std::shared_ptr<Module> loadIsolated(const manifest::PluginManifest& plugin,
                                     const Placement& placement) {
  return std::make_shared<IsolatedModule>(Blueprint{plugin, placement});
}

}  // namespace mortise::loader
