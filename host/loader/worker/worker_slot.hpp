// Starting a worker, and keeping one running.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <tuple>

#include <sys/types.h>

#include "loader/packages/provenance.hpp"
#include "loader/placement.hpp"
#include "loader/worker/worker.hpp"
#include "manifest/plugin_manifest.hpp"

namespace mortise::loader {

/// Tells one version of a file from another.
struct FileStamp {
  std::pair<dev_t, ino_t> identity;
  std::tuple<off_t, time_t, long> contents;

  bool operator==(const FileStamp&) const = default;
};

/// All that it takes to start a worker.
struct WorkerSpec {
  manifest::PluginManifest plugin;
  Placement placement;
  std::shared_ptr<Provenance> provenance;
};

/// A worker that has loaded the library but takes no calls yet, and the version that it loaded.
class PendingWorker final : public Plugin {
 public:
  PendingWorker(const WorkerSpec& spec, std::stop_token stop);

  Outcome invoke(std::string_view operation, std::string_view json, Services& services) override;
  void create(std::string_view setup, Services& services);

  std::optional<FileStamp> stamp;
  std::shared_ptr<Worker> worker;

 private:
  Cancellation startTimeout() const;

  std::stop_token stop_;
};

/// One worker, which is replaced when it fails, has grown too much, or its library changes. Each
/// call shares ownership of its worker, so a replaced one finishes its calls, and ends with the
/// last of them. Any number of threads may use it.
class WorkerSlot {
 public:
  /// It borrows `spec` and `setup`. With no `first` worker, it starts one when it is first used.
  WorkerSlot(const WorkerSpec& spec, const std::string& setup, PendingWorker* first = nullptr);
  ~WorkerSlot();
  WorkerSlot(const WorkerSlot&) = delete;
  WorkerSlot& operator=(const WorkerSlot&) = delete;

  Worker::Attempt attempt(std::string_view operation, std::string_view json, Services& services,
                          const Cancellation& cancellation);

 private:
  std::shared_ptr<Worker> readyWorker(bool needed, const Cancellation& cancellation);
  bool libraryWasReplaced();
  bool hasOutgrown();
  void retire(const std::shared_ptr<Worker>& worker);
  void replaceWorker() noexcept;
  std::shared_ptr<Worker> exchangeWorker(std::shared_ptr<Worker> worker);

  const WorkerSpec& spec_;
  const std::string& setup_;
  std::stop_source stop_;

  std::mutex mutex_;  // guards all below
  std::condition_variable_any started_;
  std::shared_ptr<Worker> current_;
  std::size_t bytes_at_start_ = 0;
  Clock::time_point next_weighing_;
  std::optional<FileStamp> stamp_;  // of the latest library that was tried
  std::string start_failure_;       // why the latest start failed
  bool starting_ = false;
  std::thread starter_;
};

}  // namespace mortise::loader
