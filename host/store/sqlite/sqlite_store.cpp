#include "store/sqlite/sqlite_store.hpp"

#include <atomic>
#include <limits>
#include <map>
#include <mutex>
#include <set>

#include "base/concurrency/periodic_task.hpp"
#include "base/log.hpp"
#include "store/rules.hpp"
#include "store/sqlite/committer.hpp"
#include "store/sqlite/meters.hpp"
#include "store/sqlite/open.hpp"
#include "store/sqlite/tables.hpp"
#include "store/sqlite/wiper.hpp"
#include "store/watches.hpp"

namespace mortise::store::sqlite {
namespace {

constexpr Duration poll_interval{100};

class SqliteStore final : public Store {
 public:
  explicit SqliteStore(OpenFile file)
      : lock_(std::move(file.lock)), committer_(std::move(file.connection)) {}

  std::unique_ptr<Claim> create(const NewRun& run, std::span<const Charge> charges) override {
    std::optional<ClaimId> claim_id;
    committer_.commit([&](Connection& db) {
      claim_id = insertRun(db, run, lock_.number());
      if (!claim_id) throw idTaken(run.id);
      insertCharges(db, claim_id->run, charges);
    });
    return registerClaim(run.id, *claim_id, 0);
  }

  std::unique_ptr<Claim> claim(const RunRecord& seen, std::span<const Entry> entries) override {
    // checkClaimable confirms, in the transaction, that the stored epoch is still `seen.epoch`.
    const ClaimId claim_id{.run = seen.number, .epoch = seen.epoch + 1};
    std::size_t posts = 0;
    committer_.commit([&](Connection& db) {
      const std::optional<RunRecord> current = lookUp(db, seen.id, Detail::none);
      checkClaimable(seen, current ? &*current : nullptr);
      takeRun(db, claim_id, lock_.number());
      posts = insertEntries(db, claim_id, entries).value_or(0);
    });
    // The Claim is made before the sync, so that if the sync throws, its destructor frees the run.
    std::unique_ptr<Claim> owner = registerClaim(seen.id, claim_id, posts);
    committer_.sync();
    watches_.notify(seen.id);
    return owner;
  }

  bool requestCancel(const std::string& id) override {
    std::optional<ClaimId> marked;
    committer_.commit([&](Connection& db) {
      marked.reset();  // the change may run again after a rollback
      const std::optional<RunRecord> run = lookUp(db, id, Detail::none);
      if (!run || run->status != Status::running) return;
      markForCancelling(db, run->number);
      marked = {.run = run->number, .epoch = run->epoch};
    });
    // If another host owns the run, its poller will find the mark.
    if (marked) stopIfHeld(*marked);
    return marked.has_value();
  }

  bool post(const RunRecord& seen, const std::string& text) override {
    bool is_stored = false;
    committer_.commit([&](Connection& db) {
      const std::optional<RunRecord> run = lookUp(db, seen.id, Detail::none);
      is_stored = run && isAsSeen(seen, *run);
      if (is_stored) insertPost(db, run->number, text);
    });
    if (is_stored) committer_.sync();
    return is_stored;
  }

  std::vector<std::string> posts(const std::string& id, std::size_t skipped) override {
    return committer_.use([&](Connection& db) { return selectPosts(db, id, skipped); });
  }

  std::optional<RunRecord> find(const std::string& id) override {
    return committer_.use([&](Connection& db) { return lookUp(db, id, Detail::complete); });
  }

  std::vector<RunRecord> list(const RunFilter& filter, std::size_t most, Detail detail) override {
    return committer_.use(
        [&](Connection& db) { return selectRuns(db, filter, most, detail, is_held_); });
  }

  Backlog backlog(const std::string& agent) override {
    return committer_.use([&](Connection& db) { return selectBacklog(db, agent); });
  }

  std::vector<Message> takeMessages(const std::string& agent, std::size_t most,
                                    Duration lease) override {
    std::vector<Message> taken;
    // Mostly there are none, and finding that out needs no lock on the file.
    if (committer_.use([&](Connection& db) { return hasMessagesDue(db, agent); })) {
      committer_.commit([&](Connection& db) { taken = leaseMessages(db, agent, most, lease); });
    }
    return taken;
  }

  void settleMessage(const Message& message, std::optional<Duration> retry_in) override {
    committer_.commit([&](Connection& db) { sqlite::settleMessage(db, message, retry_in); });
  }

  std::vector<Entry> entries(const std::string& id, std::size_t skipped) override {
    return committer_.use([&](Connection& db) { return selectEntries(db, id, skipped); });
  }

  std::vector<Entry> entriesAt(const std::string& id, const std::string& key) override {
    return committer_.use([&](Connection& db) { return selectEntriesAt(db, id, key); });
  }

  void redact(const std::string& id, std::size_t position, const std::string& body) override {
    committer_.commit([&](Connection& db) { updateEntry(db, id, position, body); });
  }

  std::optional<std::string> blob(const std::string& id, const std::string& name) override {
    return committer_.use([&](Connection& db) { return selectBlob(db, id, name); });
  }

  Watch watch(const std::string& id, std::function<void()> changed) override {
    startPolling();
    return watches_.add(id, std::move(changed));
  }

  Forgotten forget(const RunFilter& filter, const std::stop_token& hurry) override {
    Forgotten forgotten;
    committer_.commit([&](Connection& db) { forgotten = deleteMatching(db, filter); });
    // Only live runs matched, so there is nothing to wipe.
    if (forgotten.still_running > 0 && forgotten.runs + forgotten.notes == 0) return forgotten;
    wiper_.wipe(hurry);  // even if nothing matched, since an earlier wipe may have failed
    committer_.sync();
    return forgotten;
  }

  MeterReading readMeter(const std::string& scope, const std::string& meter) override {
    return committer_.use([&](Connection& db) { return selectMeter(db, scope, meter); });
  }

  std::optional<Note> note(const NoteSpace& space, const std::string& key) override {
    return committer_.use([&](Connection& db) { return selectNote(db, space, key); });
  }

  std::vector<Note> notes(const NoteSpace& space, const std::string& prefix, std::size_t most,
                          std::size_t most_bytes) override {
    return committer_.use(
        [&](Connection& db) { return selectNotes(db, space, prefix, most, most_bytes); });
  }

  void setNote(const NoteSpace& space, const std::string& key,
               const std::optional<std::string>& value) override {
    committer_.commit([&](Connection& db) { writeNote(db, space, key, value); });
    committer_.sync();
  }

 private:
  class SqliteClaim final : public Claim {
   public:
    SqliteClaim(SqliteStore& store, std::string id, ClaimId claim_id, std::stop_token cancelled,
                std::size_t posts)
        : store_(store),
          id_(std::move(id)),
          claim_id_(claim_id),
          cancelled_(std::move(cancelled)),
          post_count_(posts) {}
    ~SqliteClaim() override { store_.drop(claim_id_); }

    void append(std::span<const Entry> entries, Durability durability,
                std::span<const Charge> charges) override {
      store_.committer_.commit([&](Connection& db) {
        write(db, entries);
        insertCharges(db, claim_id_.run, charges);
      });
      if (durability == Durability::machine) store_.committer_.sync();
      store_.watches_.notify(id_);
    }

    void release(Status status, const std::string& outcome, const Parting& parting) override {
      store_.committer_.commit([&](Connection& db) {
        if (parting.posts && parting.posts != write(db, {})) throw UnseenPostError();
        if (!releaseRun(db, claim_id_, status, outcome, parting)) throw claimLost(id_);
      });
      store_.unregisterClaim(
          claim_id_);  // before the sync, which may throw: the release is committed
      store_.committer_.sync();
      store_.watches_.notify(id_);
    }

    std::size_t postCount() const override { return post_count_; }
    std::stop_token cancelRequested() const override { return cancelled_; }

   private:
    /// Gives the count of posts.
    std::size_t write(Connection& db, std::span<const Entry> entries) {
      const std::optional<std::size_t> posts = insertEntries(db, claim_id_, entries);
      if (!posts) throw claimLost(id_);
      return post_count_ = *posts;
    }

    SqliteStore& store_;
    std::string id_;
    ClaimId claim_id_;
    std::stop_token cancelled_;
    std::atomic<std::size_t> post_count_;
  };

  std::optional<RunRecord> lookUp(Connection& db, const std::string& id, Detail detail) {
    return firstOf(selectRuns(db, {.id = id}, 1, detail, is_held_));
  }

  Forgotten deleteMatching(Connection& db, const RunFilter& filter) {
    constexpr std::size_t all = std::numeric_limits<std::size_t>::max();
    Forgotten forgotten;
    for (const RunRecord& run : selectRuns(db, filter, all, Detail::none, is_held_)) {
      if (run.status == Status::running) {
        ++forgotten.still_running;
      } else {
        deleteRun(db, run.number);
        ++forgotten.runs;
      }
    }
    deleteUnusedManifests(db);
    sweepMeters(db, isWholeScope(filter) ? filter.scope : std::nullopt);
    if (isWholeScope(filter)) forgotten.notes = deleteNotes(db, *filter.scope);
    return forgotten;
  }

  /// Another host holds its claims for as long as it lives. This host also knows which of its own
  /// it has dropped without being able to write that down.
  bool isHeld(std::int64_t owner, ClaimId claim_id) {
    if (owner != lock_.number()) return lock_.isAlive(owner);
    const std::scoped_lock lock(mutex_);
    return !dropped_.contains(claim_id);
  }

  std::unique_ptr<Claim> registerClaim(const std::string& id, ClaimId claim_id, std::size_t posts) {
    std::unique_lock lock(mutex_);
    auto owner =
        std::make_unique<SqliteClaim>(*this, id, claim_id, held_[claim_id].get_token(), posts);
    lock.unlock();
    startPolling();
    return owner;
  }

  void unregisterClaim(ClaimId claim_id) {
    const std::scoped_lock lock(mutex_);
    held_.erase(claim_id);
  }

  /// Ends a claim, unless it was released. If the write fails, the claim stays in dropped_, and the
  /// poller tries again.
  void drop(ClaimId claim_id) noexcept {
    try {
      {
        const std::scoped_lock lock(mutex_);
        if (held_.erase(claim_id) == 0) return;
        dropped_.insert(claim_id);
      }
      recordDrop(claim_id);
    } catch (const std::exception& error) {
      logAt(LogLevel::debug, "an interrupted run is not marked as such yet: {}", error.what());
    }
  }

  void recordDrop(ClaimId claim_id) {
    committer_.commit([&](Connection& db) { abandonRun(db, claim_id); });
    const std::scoped_lock lock(mutex_);
    dropped_.erase(claim_id);
  }

  void stopIfHeld(ClaimId claim_id) {
    std::unique_lock lock(mutex_);
    const auto found = held_.find(claim_id);
    if (found == held_.end()) return;
    const std::stop_source cancel = found->second;
    lock.unlock();  // the token's callbacks may use the store
    cancel.request_stop();
  }

  void startPolling() {
    const auto look = [this](const std::stop_token& /*stop*/) {
      pollOtherHosts();
      pollClaims();
      return poll_interval;
    };
    std::call_once(polling_, [&] {
      poller_.emplace(PeriodicTask::Plan{.name = "watch the store", .rest = poll_interval}, look);
    });
  }

  /// SQLite says only that another process has committed, not to which run.
  void pollOtherHosts() {
    if (watches_.empty()) return;
    const std::int64_t version = committer_.use([](Connection& db) {
      Query row = db.query("PRAGMA data_version");
      return row.next() ? row.integer(0) : 0;
    });
    if (std::exchange(data_version_, version) != version) watches_.notifyAll();
  }

  /// Stops the claims that another host has marked for cancelling, and retries the drops that could
  /// not be written, as on a full disk.
  void pollClaims() {
    std::unique_lock lock(mutex_);
    if (held_.empty() && dropped_.empty()) return;
    const std::set<ClaimId> unrecorded = dropped_;
    lock.unlock();

    const std::vector<ClaimId> marked =
        committer_.use([this](Connection& db) { return markedForCancelling(db, lock_.number()); });
    for (const ClaimId claim_id : marked) stopIfHeld(claim_id);
    for (const ClaimId claim_id : unrecorded) recordDrop(claim_id);
  }

  OwnerLock lock_;
  Committer committer_;
  Wiper wiper_{committer_};
  const IsHeld is_held_ = std::bind_front(&SqliteStore::isHeld, this);

  std::mutex mutex_;                          // never held while waiting for committer_
  std::map<ClaimId, std::stop_source> held_;  // guarded by mutex_
  std::set<ClaimId> dropped_;                 // likewise; the file still gives these an owner

  Watches watches_;
  std::int64_t data_version_ = -1;  // used only by the poller's thread
  std::once_flag polling_;
  std::optional<PeriodicTask> poller_;  // last, so that it stops first
};

}  // namespace

std::unique_ptr<Store> openSqliteStore(const std::filesystem::path& file, Migrations steps) {
  return std::make_unique<SqliteStore>(openFile(file, steps));
}

}  // namespace mortise::store::sqlite
