#include "loader/worker/worker.hpp"

#include <fstream>

#include <unistd.h>

#include "base/error.hpp"
#include "base/log.hpp"

namespace mortise::loader {
namespace {

constexpr Duration time_to_heed_cancellation{100};
constexpr std::chrono::seconds time_to_exit{2};

struct CrashCounts {
  std::mutex mutex;
  std::map<std::string, std::size_t> by_plugin;  // guarded by mutex
};

CrashCounts& crashCounts() {
  static auto& counts = *new CrashCounts;  // never destroyed: runs may outlive main
  return counts;
}

}  // namespace

/// Holds one of the worker's max_channels while it lives, with an idle channel if there is one. The
/// channel is used again only if its operation was answered.
class Worker::ChannelLease {
 public:
  ChannelLease(Worker& worker, std::size_t most, const Cancellation& cancellation)
      : worker_(worker) {
    std::unique_lock lock(worker.mutex_);
    const auto has_room = [&] { return worker.leased_ < most; };
    if (!cancellation.wait(worker.returned_, lock, has_room)) cancellation.check();
    began_alone_ = ++worker.leased_ == 1;
    number_ = ++worker.total_leases_;
    if (worker.idle_.empty()) return;
    channel = std::move(worker.idle_.back());
    worker.idle_.pop_back();
  }

  ~ChannelLease() {
    const std::scoped_lock lock(worker_.mutex_);
    if (reusable && worker_.idle_.size() < max_channels)
      worker_.idle_.push_back(std::move(*channel));
    --worker_.leased_;
    worker_.returned_.notify_one();
  }

  ChannelLease(const ChannelLease&) = delete;
  ChannelLease& operator=(const ChannelLease&) = delete;

  /// Whether no other operation has overlapped this one, which is then to blame for a crash.
  bool neverOverlapped() const {
    const std::scoped_lock lock(worker_.mutex_);
    return began_alone_ && number_ == worker_.total_leases_;
  }

  std::optional<Channel> channel;
  bool reusable = false;

 private:
  Worker& worker_;
  bool began_alone_ = false;
  std::uint64_t number_ = 0;
};

Worker::Worker(std::string name, const ProcessOptions& options, bool network,
               const Cancellation& cancellation)
    : name_(std::move(name)), process_(options), network_(network) {
  auto channel = openChannel(cancellation);
  if (!channel) {
    throw Error(ErrorKind::manifest, "the library crashed as it was loaded: {}", causeOfDeath());
  }
  idle_.push_back(std::move(*channel));
}

Worker::~Worker() {
  if (!healthy_) return;
  // Closing every channel and the socket is what tells the worker to exit.
  idle_.clear();
  process_.socket().close();
  process_.wait(Cancellation().within(time_to_exit));
}

std::optional<Channel> Worker::openChannel(const Cancellation& cancellation) {
  auto channel = Channel::offer(process_.socket());
  const auto message = channel ? channel->receive(cancellation) : std::nullopt;
  const Outcome* greeting = message ? std::get_if<Outcome>(&*message) : nullptr;
  if (!greeting) return std::nullopt;
  if (!greeting->ok()) throw Error(ErrorKind::manifest, "{}", greeting->text());
  return channel;
}

Worker::Attempt Worker::perform(std::string_view operation, std::string_view json,
                                Services& services, const Cancellation& cancellation) {
  std::optional<ChannelLease> lease;
  try {
    // A strategy keeps its channel while its sub-runs need theirs, so it must not wait for one.
    lease.emplace(*this, operation == "run" ? SIZE_MAX : max_channels, cancellation);
    if (!lease->channel) lease->channel = openChannel(cancellation);
    if (!lease->channel || !lease->channel->send(operation, json, cancellation)) {
      return {Fate::unsent, Outcome::failure(Status::failed, causeOfDeath())};
    }
    return awaitOutcome(*lease, services, cancellation);
  } catch (const Error& error) {
    // Once there is a channel, the worker may have got the request, so its effect is unknown.
    const bool began = lease && lease->channel;
    if (began) {
      cancelOperation(*lease->channel);
    } else if (lease && Clock::now() >= cancellation.deadline) {
      markUnhealthy();  // it did not even open a channel in time
    }
    return {Fate::given_up, Outcome::failure(began ? Status::lost : Status::failed, error.what())};
  }
}

Worker::Attempt Worker::awaitOutcome(ChannelLease& lease, Services& services,
                                     const Cancellation& cancellation) {
  while (auto message = lease.channel->receive(cancellation)) {
    if (Outcome* outcome = std::get_if<Outcome>(&*message)) {
      lease.reusable = true;
      return {Fate::answered, std::move(*outcome)};
    }
    lease.channel->send(serve(std::get<Request>(*message), services), cancellation);
  }
  return {lease.neverOverlapped() ? Fate::crashed_alone : Fate::crashed_together,
          Outcome::failure(Status::lost, "crashed: " + causeOfDeath())};
}

Outcome Worker::serve(const Request& request, Services& services) const {
  if (request.operation == "http" && !network_) {
    return Outcome::failure(Status::failed, "the plugin's sandbox has network = false");
  }
  try {
    return services.request(request.operation, parseJson(request.json, JsonRules::lenient));
  } catch (const std::exception& error) {
    return Outcome::failure(Status::failed, fmt::format("{}: {}", request.operation, error.what()));
  }
}

/// Cancels the operation, and waits briefly for it to end. A plugin that heeds cancellation keeps
/// its worker, and so its state. Otherwise the worker is marked for replacement.
void Worker::cancelOperation(Channel& channel) {
  channel.shutdownWriting();
  try {
    const Cancellation grace = Cancellation().within(time_to_heed_cancellation);
    while (const auto message = channel.receive(grace)) {
      if (std::holds_alternative<Outcome>(*message)) return;
    }
    markUnhealthy();
  } catch (const Error&) {
    markUnhealthy();
  }
}

/// Also marks the worker as unhealthy. One that is still alive has broken the protocol.
std::string Worker::causeOfDeath() {
  markUnhealthy();
  const auto exit = process_.wait(Cancellation().within(time_to_exit));
  std::string cause = "its worker " + (exit ? describe(*exit) : "stopped making sense");
  if (!crash_reported_.test_and_set()) {
    logAt(LogLevel::warning, "the plugin {} crashed: {}", name_, cause);
    const std::scoped_lock lock(crashCounts().mutex);
    ++crashCounts().by_plugin[name_];
  }
  return cause;
}

std::size_t Worker::residentBytes() const {
  std::size_t mapped = 0;
  std::size_t resident = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process_.pid())) >> mapped >> resident;
  return resident * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

std::map<std::string, std::size_t> workerCrashes() {
  const std::scoped_lock lock(crashCounts().mutex);
  return crashCounts().by_plugin;
}

}  // namespace mortise::loader
