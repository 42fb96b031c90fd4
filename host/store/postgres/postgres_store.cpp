#include "store/postgres/postgres_store.hpp"

#include <atomic>
#include <thread>

#include "base/log.hpp"
#include "store/postgres/address.hpp"
#include "store/postgres/format.hpp"
#include "store/postgres/lease.hpp"
#include "store/postgres/listener.hpp"
#include "store/rules.hpp"
#include "store/watches.hpp"

namespace mortise::store::postgres {
namespace {

constexpr std::size_t pool_size = 8;
constexpr Duration retry_interval{100};
constexpr Duration forget_timeout = std::chrono::minutes(10);

/// Runs a statement that is safe to repeat. While the database is unavailable, it tries again for
/// as long as `keep_trying` returns true.
Rows runWithRetries(Pool& pool, const Statement& statement,
                    const std::function<bool()>& keep_trying) {
  for (;;) {
    try {
      return pool.run(statement);
    } catch (const DatabaseUnavailableError&) {
      if (!keep_trying()) throw;
      std::this_thread::sleep_for(retry_interval);
    }
  }
}

/// It is made before the statement that takes the run, so that the lease knows its ticket even if
/// the reply to that statement is lost.
class PostgresClaim final : public Claim {
 public:
  PostgresClaim(Pool& pool, Lease& lease, const std::string& id)
      : pool_(pool), lease_(lease), ticket_(lease.issue(id, cancel_)) {}

  ~PostgresClaim() override {
    lease_.retire(ticket_);
    try {
      if (owns_row_) pool_.run(abandonRun(ticket_));
    } catch (const std::exception& error) {
      logAt(LogLevel::debug, "an interrupted run is not marked as such yet: {}", error.what());
    }
  }

  const Ticket& ticket() const { return ticket_; }

  /// Called once the database has given us the run, whose journal has `length` entries.
  void begin(std::int64_t length, std::int64_t posts) {
    owns_row_ = true;
    post_count_ = static_cast<std::size_t>(posts);
    length_ = length;
  }

  void append(std::span<const Entry> entries, Durability /*durability*/,
              std::span<const Charge> charges) override {
    const std::scoped_lock lock(mutex_);
    add(entries, charges);
    // A host that froze while it waited for the commit must not now start a tool.
    if (!lease_.covers(ticket_)) throw claimLost(ticket_.run);
  }

  void release(Status status, const std::string& outcome, const Parting& parting) override {
    const std::scoped_lock lock(mutex_);
    if (write(releaseRun(ticket_, status, outcome, parting)).empty()) {
      add({}, {});  // which throws if the reason was not a post
      throw UnseenPostError();
    }
    owns_row_ = false;
  }

  std::size_t postCount() const override { return post_count_; }

  std::stop_token cancelRequested() const override { return cancel_.get_token(); }

 private:
  void add(std::span<const Entry> entries, std::span<const Charge> charges) {
    const Rows added = write(insertEntries(ticket_, length_, entries, charges));
    if (added.empty()) throw claimLost(ticket_.run);
    length_ += std::ssize(entries);
    post_count_ = static_cast<std::size_t>(added.integer(0, 1));
  }

  Rows write(const Statement& statement) {
    if (!owns_row_) throw claimLost(ticket_.run);
    if (write_in_doubt_)
      throw DatabaseUnavailableError("an earlier write of this run was not answered");
    try {
      return runWithRetries(pool_, statement, [this] { return lease_.covers(ticket_); });
    } catch (const DatabaseUnavailableError&) {
      write_in_doubt_ = true;
      throw;
    }
  }

  Pool& pool_;
  Lease& lease_;
  std::stop_source cancel_;
  Ticket ticket_;
  std::atomic<std::size_t> post_count_ = 0;

  std::mutex mutex_;  // guards the rest
  std::int64_t length_ = 0;
  bool owns_row_ = false;
  // A write got no answer. It may yet be committed, so no later one may take its position.
  bool write_in_doubt_ = false;
};

class PostgresStore final : public Store {
 public:
  explicit PostgresStore(Address address)
      : address_(std::move(address)), pool_(address_.url, pool_size) {
    Connection connection(address_.url);
    prepareTables(connection);
  }

  std::unique_ptr<Claim> create(const NewRun& run, std::span<const Charge> charges) override {
    auto owner = std::make_unique<PostgresClaim>(pool_, ensureStarted(), run.id);
    if (pool_.run(insertRun(run, owner->ticket(), charges)).empty()) throw idTaken(run.id);
    owner->begin(0, 0);
    return owner;
  }

  std::unique_ptr<Claim> claim(const RunRecord& seen, std::span<const Entry> entries) override {
    auto owner = std::make_unique<PostgresClaim>(pool_, ensureStarted(), seen.id);
    for (;;) {
      if (const Rows taken = pool_.run(takeRun(seen, owner->ticket(), entries)); !taken.empty()) {
        owner->begin(taken.integer(0, 0), taken.integer(0, 1));
        return owner;
      }
      // The run was not taken, and checkClaimable throws the reason. If it finds none, the owner
      // died between the two statements, so try again.
      const std::optional<RunRecord> current = find(seen.id);
      checkClaimable(seen, current ? &*current : nullptr);
    }
  }

  bool requestCancel(const std::string& id) override { return !pool_.run(askToCancel(id)).empty(); }

  bool post(const RunRecord& seen, const std::string& text) override {
    return !pool_.run(insertPost(seen, text)).empty();
  }

  std::vector<std::string> posts(const std::string& id, std::size_t skipped) override {
    return textsIn(runInStep(selectPosts(id, skipped)));
  }

  std::optional<RunRecord> find(const std::string& id) override {
    return firstOf(runsIn(pool_.run(selectRuns({.id = id}, 1, Detail::complete))));
  }

  std::vector<RunRecord> list(const RunFilter& filter, std::size_t most, Detail detail) override {
    return runsIn(pool_.run(selectRuns(filter, most, detail)));
  }

  Backlog backlog(const std::string& agent) override {
    return backlogIn(pool_.run(selectBacklog(agent)));
  }

  std::vector<Message> takeMessages(const std::string& agent, std::size_t most,
                                    Duration lease) override {
    return messagesIn(pool_.run(leaseMessages(agent, most, lease)));
  }

  void settleMessage(const Message& message, std::optional<Duration> retry_in) override {
    pool_.run(postgres::settleMessage(message, retry_in));
  }

  std::vector<Entry> entries(const std::string& id, std::size_t skipped) override {
    return entriesIn(pool_.run(selectEntries(id, skipped)));
  }

  std::vector<Entry> entriesAt(const std::string& id, const std::string& key) override {
    return entriesIn(runInStep(selectEntriesAt(id, key)));
  }

  void redact(const std::string& id, std::size_t position, const std::string& body) override {
    runInStep(updateEntry(id, position, body));
  }

  std::optional<std::string> blob(const std::string& id, const std::string& name) override {
    return firstOf(textsIn(runInStep(selectBlob(id, name))));
  }

  Watch watch(const std::string& id, std::function<void()> changed) override {
    ensureStarted();
    return watches_.add(id, std::move(changed));
  }

  Forgotten forget(const RunFilter& filter, const std::stop_token& /*hurry*/) override {
    return forgottenIn(pool_.run(deleteMatching(filter), forget_timeout));
  }

  MeterReading readMeter(const std::string& scope, const std::string& meter) override {
    return meterIn(runInStep(selectMeter(scope, meter)));
  }

  std::optional<Note> note(const NoteSpace& space, const std::string& key) override {
    return firstOf(notesIn(runInStep(selectNote(space, key))));
  }

  std::vector<Note> notes(const NoteSpace& space, const std::string& prefix, std::size_t most,
                          std::size_t most_bytes) override {
    return notesIn(runInStep(selectNotes(space, prefix, most, most_bytes)));
  }

  void setNote(const NoteSpace& space, const std::string& key,
               const std::optional<std::string>& value) override {
    runInStep(writeNote(space, key, value));
  }

 private:
  /// For what runs read, and for their notes. A run survives an outage that is shorter than the
  /// lease, so these statements are retried for as long.
  Rows runInStep(const Statement& statement) {
    const auto end = Clock::now() + address_.lease;
    return runWithRetries(pool_, statement, [end] { return Clock::now() < end; });
  }

  /// Starts the lease and the listener on first use. A host that only reads needs neither.
  Lease& ensureStarted() {
    const std::scoped_lock lock(start_mutex_);
    if (!lease_) lease_.emplace(address_.url, address_.lease);
    if (!listener_) {
      listener_.emplace(address_.url,
                        Listener::Handlers{.changed = std::bind_front(&Watches::notify, &watches_),
                                           .cancelled = std::bind_front(&Lease::cancel, &*lease_),
                                           .reconnected = [this] { watches_.notifyAll(); }});
    }
    return *lease_;
  }

  Address address_;
  Pool pool_;
  Watches watches_;

  std::mutex start_mutex_;
  std::optional<Lease> lease_;
  std::optional<Listener> listener_;
};

}  // namespace

std::unique_ptr<Store> openPostgresStore(std::string_view url) {
  return std::make_unique<PostgresStore>(readAddress(url));
}

}  // namespace mortise::store::postgres
