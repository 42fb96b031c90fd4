#include "loader/worker/worker_slot.hpp"

#include <utility>

#include <sys/stat.h>

#include "base/concurrency/threads.hpp"
#include "base/log.hpp"
#include "loader/basic_services.hpp"
#include "loader/packages/drift.hpp"
#include "loader/worker/launch.hpp"

namespace mortise::loader {
namespace {

/// The timeout for each of loading, `describe`, `check` and `create`.
constexpr std::chrono::minutes time_to_start{1};
constexpr std::size_t max_growth = 1024 * mebibyte;
constexpr Duration time_between_weighings{100};

std::optional<FileStamp> stampOf(const std::filesystem::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return std::nullopt;
  return FileStamp{{status.st_dev, status.st_ino},
                   {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec}};
}

}  // namespace

PendingWorker::PendingWorker(const WorkerSpec& spec, std::stop_token stop)
    : stamp(stampOf(spec.plugin.code())), stop_(std::move(stop)) {
  try {
    worker = std::make_shared<Worker>(spec.plugin.name, workerFor(spec.plugin, spec.placement),
                                      spec.placement.sandbox.network, startTimeout());
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::cancelled) throw;
    throw Error(ErrorKind::manifest, "the library did not load within {}",
                formatDuration(time_to_start));
  }
}

Outcome PendingWorker::invoke(std::string_view operation, std::string_view json,
                              Services& services) {
  const Cancellation cancellation = startTimeout();
  Outcome outcome = worker->perform(operation, json, services, cancellation).outcome;
  if (outcome.ok() || !cancellation.requested()) return outcome;
  return Outcome::failure(Status::lost, "it took over " + formatDuration(time_to_start));
}

void PendingWorker::create(std::string_view setup, Services& services) {
  const Outcome outcome = invoke("create", setup, services);
  if (outcome.ok()) return;
  const bool explained = outcome.status != Status::lost;
  throw Error(ErrorKind::manifest, "{}{}", explained ? "" : "it did not start: ", outcome.text());
}

Cancellation PendingWorker::startTimeout() const {
  return Cancellation{stop_}.within(time_to_start);
}

WorkerSlot::WorkerSlot(const WorkerSpec& spec, const std::string& setup, PendingWorker* first)
    : spec_(spec), setup_(setup) {
  if (!first) return;
  stamp_ = first->stamp;
  exchangeWorker(std::move(first->worker));
}

WorkerSlot::~WorkerSlot() {
  stop_.request_stop();
  if (starter_.joinable()) starter_.join();
}

Worker::Attempt WorkerSlot::attempt(std::string_view operation, std::string_view json,
                                    Services& services, const Cancellation& cancellation) {
  std::shared_ptr<Worker> worker;
  try {
    // `ended` is not worth starting a worker for: a new one knows nothing of the run.
    worker = readyWorker(operation != "ended", cancellation);
  } catch (const Error& error) {
    const bool cannot_start = error.kind() == ErrorKind::plugin;
    return {cannot_start ? Worker::Fate::no_worker : Worker::Fate::given_up,
            Outcome::failure(Status::failed, error.what())};
  } catch (const std::system_error&) {
    return {Worker::Fate::given_up,
            Outcome::failure(Status::transient, "the host had no thread to start its worker")};
  }
  if (!worker) return {Worker::Fate::answered, {}};
  Worker::Attempt result = worker->perform(operation, json, services, cancellation);
  if (!worker->healthy()) retire(worker);
  return result;
}

/// With a limit on its memory, it is replaced well before an allocation would fail.
bool WorkerSlot::hasOutgrown() {
  if (Clock::now() < next_weighing_) return false;
  next_weighing_ = Clock::now() + time_between_weighings;
  const std::size_t most = spec_.placement.sandbox.memory.value_or(2 * max_growth) / 2;
  if (current_->residentBytes() <= bytes_at_start_ + most) return false;
  logAt(LogLevel::warning, "the worker of {} has grown by over {}, and is replaced",
        spec_.plugin.name, formatSize(most));
  return true;
}

/// The current worker, after starting a new one if that is due. If it is not `needed`, none is
/// started, and the result may be null.
std::shared_ptr<Worker> WorkerSlot::readyWorker(bool needed, const Cancellation& cancellation) {
  std::unique_lock lock(mutex_);
  if (!needed) return current_;
  for (;;) {
    if (!starting_ &&
        (libraryWasReplaced() || !current_ || !current_->healthy() || hasOutgrown())) {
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
bool WorkerSlot::libraryWasReplaced() {
  const auto stamp = stampOf(spec_.plugin.code());
  if (!stamp || stamp == stamp_) return false;
  // The same inode means that the file was overwritten in place, which corrupts the code of the
  // worker that has it mapped.
  const bool is_mapped = current_ && spec_.plugin.python.empty();
  if (is_mapped && stamp_ && stamp->identity == stamp_->identity) current_->markUnhealthy();
  stamp_ = stamp;
  return true;
}

void WorkerSlot::retire(const std::shared_ptr<Worker>& worker) {
  const std::scoped_lock lock(mutex_);
  if (current_ != worker) return;
  current_.reset();
  start_failure_.clear();
}

/// The old worker stays until the new library is known to fit the manifest. It is dropped before
/// the new instance is created, which may need a port or a lock that the old one holds.
void WorkerSlot::replaceWorker() noexcept {
  std::string failure;
  try {
    std::string hash = spec_.provenance->checkAgain();
    PendingWorker pending(spec_, stop_.get_token());
    Diagnostics diagnostics;
    checkDrift(spec_.plugin, pending, diagnostics);
    diagnostics.throwIfAny();
    exchangeWorker(nullptr);
    BasicServices services(spec_.plugin.name);
    pending.create(setup_, services);
    exchangeWorker(std::move(pending.worker));
    spec_.provenance->replace(std::move(hash));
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
std::shared_ptr<Worker> WorkerSlot::exchangeWorker(std::shared_ptr<Worker> worker) {
  const std::scoped_lock lock(mutex_);
  if (worker) bytes_at_start_ = worker->residentBytes();
  return std::exchange(current_, std::move(worker));
}

}  // namespace mortise::loader
