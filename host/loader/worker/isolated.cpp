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

/// The timeout for each of loading, `describe`, `check` and `create`.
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
struct WorkerSpec {
  manifest::PluginManifest plugin;
  Placement placement;
};

/// A worker that has loaded the library but takes no calls yet, and the version that it loaded.
class PendingWorker final : public Plugin {
 public:
  PendingWorker(const WorkerSpec& spec, std::stop_token stop)
      : stamp(stampOf(spec.plugin.library)), stop_(std::move(stop)) {
    try {
      worker = std::make_shared<Worker>(workerFor(spec.plugin, spec.placement),
                                        spec.placement.sandbox.network, startTimeout());
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::cancelled) throw;
      throw Error(ErrorKind::manifest, "the library did not load within {}",
                  formatDuration(time_to_start));
    }
  }

  Outcome invoke(std::string_view operation, std::string_view json, Services& services) override {
    const Cancellation cancellation = startTimeout();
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
  Cancellation startTimeout() const { return Cancellation{stop_}.within(time_to_start); }

  std::stop_token stop_;
};

/// An instance in a worker, which is replaced when it fails or its library changes. Each call
/// shares ownership of its worker, so a replaced worker finishes its calls, and ends with the last
/// of them.
class IsolatedInstance final : public Plugin {
 public:
  IsolatedInstance(WorkerSpec spec, std::string setup, PendingWorker first)
      : spec_(std::move(spec)),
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
    const auto try_once = [&] { return attempt(operation, json, services, limits.cancellation); };
    Worker::Attempt last = try_once();
    // The worker had died before the request was sent. Nothing ran, so any call may go to a new
    // one.
    if (last.fate == Worker::Fate::unsent) last = try_once();
    const bool suspect = last.fate == Worker::Fate::crashed_together && limits.safe_to_repeat;
    if (suspect || last.fate == Worker::Fate::unsent) {
      // Any of the calls in a crash may have caused it. They are retried one at a time, so that the
      // guilty one does not take the other retries with it.
      const CancellableMutex::Lock lock = retry_mutex_.lock(limits.cancellation);
      if (lock) last = try_once();
    }
    return std::move(last.outcome);
  }

 private:
  Worker::Attempt attempt(std::string_view operation, std::string_view json, Services& services,
                          const Cancellation& cancellation) {
    std::shared_ptr<Worker> worker;
    try {
      // `ended` is not worth starting a worker for: a new one knows nothing of the run.
      worker = readyWorker(operation != "ended", cancellation);
    } catch (const Error& error) {
      return {Worker::Fate::given_up, Outcome::failure(Status::failed, error.what())};
    } catch (const std::system_error&) {
      return {Worker::Fate::given_up,
              Outcome::failure(Status::transient, "the host had no thread to start its worker")};
    }
    if (!worker) return {Worker::Fate::answered, {}};
    Worker::Attempt result = worker->perform(operation, json, services, cancellation);
    if (!worker->healthy()) retire(worker);
    return result;
  }

  /// The current worker, after starting a new one if that is due. If it is not `needed`, none is
  /// started, and the result may be null.
  std::shared_ptr<Worker> readyWorker(bool needed, const Cancellation& cancellation) {
    std::unique_lock lock(mutex_);
    if (!needed) return current_;
    for (;;) {
      if (!starting_ && (libraryWasReplaced() || !current_ || !current_->healthy())) {
        // On a thread of its own, since a start may take longer than any one call can wait.
        if (starter_.joinable()) starter_.join();
        starter_ = startThread([this] { replaceWorker(); });
        starting_ = true;
      }
      if (!cancellation.wait(started_, lock, [&] { return !starting_; })) cancellation.check();
      if (current_) return current_;
      if (!start_failure_.empty()) {
        throw Error(ErrorKind::plugin, "its worker is not running: {}", start_failure_);
      }
    }
  }

  /// A missing file, as in the middle of a build, does not count: the old worker goes on serving.
  bool libraryWasReplaced() {
    const auto stamp = stampOf(spec_.plugin.library);
    if (!stamp || stamp == stamp_) return false;
    // The same inode means that the file was overwritten in place, which corrupts the code of the
    // worker that has it mapped.
    if (current_ && stamp_ && stamp->identity == stamp_->identity) current_->markUnhealthy();
    stamp_ = stamp;
    return true;
  }

  void retire(const std::shared_ptr<Worker>& worker) {
    const std::scoped_lock lock(mutex_);
    if (current_ != worker) return;
    current_.reset();
    start_failure_.clear();
  }

  /// The old worker stays until the new library is known to fit the manifest. It is dropped before
  /// the new instance is created, which may need a port or a lock that the old one holds.
  void replaceWorker() noexcept {
    std::string failure;
    try {
      PendingWorker pending(spec_, stop_.get_token());
      Diagnostics diagnostics;
      checkDrift(spec_.plugin, pending, diagnostics);
      diagnostics.throwIfAny();
      exchangeWorker(nullptr);
      BasicServices services(spec_.plugin.name);
      pending.create(setup_, services);
      exchangeWorker(std::move(pending.worker));
    } catch (const std::exception& error) {
      failure = error.what();
    }
    if (!failure.empty() && !stop_.stop_requested()) {
      logAt(LogLevel::warning, "{}: a new worker did not start: {}", spec_.plugin.name, failure);
    }
    const std::scoped_lock lock(mutex_);
    if (current_ && !current_->healthy()) current_.reset();
    start_failure_ = std::move(failure);
    starting_ = false;
    started_.notify_all();
  }

  /// Returns the old worker, so that its slow destructor runs after the lock is released.
  std::shared_ptr<Worker> exchangeWorker(std::shared_ptr<Worker> worker) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(current_, std::move(worker));
  }

  const WorkerSpec spec_;
  const std::string setup_;
  CancellableMutex retry_mutex_;  // held by a call that is tried again after a crash
  std::stop_source stop_;

  std::mutex mutex_;  // guards all below
  std::condition_variable_any started_;
  std::shared_ptr<Worker> current_;
  std::optional<FileStamp> stamp_;  // of the latest library that was tried
  std::string start_failure_;       // why the latest start failed
  bool starting_ = false;
  std::thread starter_;
};

/// Its first instance takes over the worker that answered `describe` and `check`.
class IsolatedModule final : public Module {
 public:
  explicit IsolatedModule(WorkerSpec spec) : spec_(std::move(spec)) { pending(); }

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

std::shared_ptr<Module> loadIsolated(const manifest::PluginManifest& plugin,
                                     const Placement& placement) {
  return std::make_shared<IsolatedModule>(WorkerSpec{plugin, placement});
}

}  // namespace mortise::loader
