#include "net/transport/shard_pool.hpp"

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

#include <sys/prctl.h>

#include "net/transport/shard.hpp"

namespace mortise::net {
namespace {

/// Since Linux 6.17, a process's sleeping threads hang in a table of its own, which is sized by the
/// number of cores and may have only 16 chains. Every wake walks one, and with thousands of runs
/// waiting for their models that costs more than all the rest. An older kernel refuses both calls.
void widenFutexTable() {
  constexpr int futex_hash = 78;  // PR_FUTEX_HASH, which Debian 12's headers lack
  constexpr unsigned long set_slots = 1;
  constexpr unsigned long get_slots = 2;
  constexpr int wanted = 8192;
  const int slots = ::prctl(futex_hash, get_slots, 0UL, 0UL, 0UL);
  if (slots <= 0 || slots >= wanted) return;  // 0 is the system's own table, for good
  ::prctl(futex_hash, set_slots, static_cast<unsigned long>(wanted), 0UL, 0UL);
}

class ShardPool {
 public:
  void run(Transfer& transfer) {
    Slot& slot = enter();
    if (slot.is_for_crowd) std::call_once(widened_, widenFutexTable);
    slot.shard.run(transfer);
    leave(slot);
  }

 private:
  /// By then libcurl would not use the shard's connections again.
  static constexpr std::chrono::minutes close_after{2};

  struct Slot {
    bool is_for_crowd = false;  ///< several shards were full before it was added
    Shard shard;
    std::size_t load = 0;
    Clock::time_point last_used;
  };

  Slot& enter() {
    const std::scoped_lock lock(mutex_);
    const auto found =
        std::ranges::find_if(slots_, [](const auto& slot) { return slot->load < Shard::capacity; });
    Slot& slot = found == slots_.end() ? addSlot() : **found;
    ++slot.load;
    return slot;
  }

  Slot& addSlot() {
    auto slot = std::make_unique<Slot>();
    slot->is_for_crowd = slots_.size() >= 2;
    return *slots_.emplace_back(std::move(slot));
  }

  void leave(Slot& slot) {
    const ExitGuard guard;
    const auto now = Clock::now();
    const std::scoped_lock lock(mutex_);
    --slot.load;
    slot.last_used = now;
    while (guard && slots_.back()->load == 0 && now - slots_.back()->last_used > close_after) {
      slots_.pop_back();  // it stops at `slot`, if not before
    }
  }

  std::once_flag widened_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Slot>> slots_;  // guarded by mutex_, but for the shards themselves
};

}  // namespace

void runOnShard(Transfer& transfer) {
  static ShardPool& pool = *new ShardPool;  // never destroyed: transfers may outlive main
  pool.run(transfer);
}

}  // namespace mortise::net
