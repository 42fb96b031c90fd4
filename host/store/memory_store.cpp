#include "store/memory_store.hpp"

#include <algorithm>
#include <atomic>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "store/memory_meters.hpp"
#include "store/rules.hpp"
#include "store/watches.hpp"

namespace mortise::store {
namespace {

/// Each manifest, with the number of runs that have it.
using Manifests = std::map<std::string, std::size_t>;

/// The store's mutex guards all but the journal and what follows it, which have their own so that
/// appends to different runs share no lock.
struct StoredRun {
  RunRecord record;  ///< without its manifest
  Manifests::iterator manifest;
  std::string brief_start;
  Parting parting;  ///< without its message
  std::stop_source cancel{std::nostopstate};
  std::optional<std::list<StoredRun*>::iterator> place_among_ended;

  std::mutex journal_mutex;
  std::vector<Entry> journal;
  std::map<std::string, std::string> blobs;
  std::vector<std::string> posts;
  bool is_releasing = false;  ///< its status is about to change, so no post may be taken

  void keep(const std::vector<Blob>& more) {
    for (const Blob& blob : more) blobs.emplace(blob.name, blob.bytes);
  }
};

/// The scope, the owner and the key of a note.
using NoteKey = std::tuple<std::string, std::string, std::string>;

struct StoredNote {
  Note note;
  std::uint64_t order = 0;  ///< rises with each write
};

struct QueuedMessage {
  Message message;
  std::string agent;
  Time due;
};

bool hasEnded(Status status) {
  return status != Status::running && status != Status::interrupted && status != Status::paused;
}

bool waitsMatch(const RunFilter& filter, const std::vector<Wait>& waits) {
  const auto has_expired = [&](const Wait& wait) {
    return wait.expires && wait.expires <= filter.wait_expired_by;
  };
  return (!filter.waiting_for || std::ranges::count(waits, *filter.waiting_for, &Wait::kind) > 0) &&
         (!filter.wait_expired_by || std::ranges::any_of(waits, has_expired));
}

RunRecord recordOf(const StoredRun& stored, Detail detail) {
  RunRecord record = stored.record;
  if (detail == Detail::none) record.start = record.outcome = "";
  if (detail == Detail::complete) record.manifest = stored.manifest->first;
  if (detail != Detail::brief) return record;
  if (!stored.brief_start.empty()) record.start = stored.brief_start;
  if (!stored.parting.brief_outcome.empty()) record.outcome = stored.parting.brief_outcome;
  return record;
}

bool matches(const RunFilter& filter, const RunRecord& run) {
  const auto fits = [](const auto& wanted, const auto& actual) {
    return !wanted || *wanted == actual;
  };
  const bool of_a_user = filter.of_any_user && filter.conversation &&
                         run.conversation.starts_with(*filter.conversation + user_separator);
  return fits(filter.status, run.status) &&
         (of_a_user || fits(filter.conversation, run.conversation)) &&
         fits(filter.scope, run.scope) && fits(filter.agent, run.agent) &&
         (!filter.updated_before || run.updated < *filter.updated_before) &&
         (!filter.number_below || run.number < *filter.number_below);
}

template <typename Item>
std::vector<Item> tailOf(const std::vector<Item>& items, std::size_t skipped) {
  return {items.begin() + static_cast<std::ptrdiff_t>(std::min(skipped, items.size())),
          items.end()};
}

class MemoryStore final : public Store {
 public:
  std::unique_ptr<Claim> create(const NewRun& run, std::span<const Charge> charges) override {
    const auto stored = std::make_shared<StoredRun>();
    RunRecord& record = stored->record;
    // The manifest is left out here, since runs share one copy of it in manifests_.
    static_cast<NewRun&>(record) = {run.id, run.scope, run.agent, run.conversation, "", run.start};
    record.created = now();
    stored->brief_start = run.brief_start;
    stored->keep(run.blobs);

    const std::scoped_lock lock(mutex_);
    if (by_id_.contains(run.id)) throw idTaken(run.id);
    meters_.charge(run.scope, last_number_ + 1, charges);
    by_id_.emplace(record.id, stored);
    record.number = ++last_number_;
    newest_first_.emplace(record.number, stored.get());
    stored->manifest = manifests_.try_emplace(run.manifest).first;
    ++stored->manifest->second;
    return grantClaim(stored, record.created);
  }

  std::unique_ptr<Claim> claim(const RunRecord& seen, std::span<const Entry> entries) override {
    const std::scoped_lock lock(mutex_);
    const std::shared_ptr<StoredRun> run = lookUp(seen.id);
    checkClaimable(seen, run ? &run->record : nullptr);
    removeFromEnded(*run);
    run->parting.waits.clear();
    auto owner = grantClaim(run, now());
    owner->append(entries, Durability::machine);
    return owner;
  }

  bool requestCancel(const std::string& id) override {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<StoredRun> run = lookUp(id);
    if (!run || run->record.status != Status::running) return false;
    const std::stop_source cancel = run->cancel;
    lock.unlock();  // the token's callbacks may use the store
    cancel.request_stop();
    return true;
  }

  bool post(const RunRecord& seen, const std::string& text) override {
    const std::scoped_lock lock(mutex_);
    const std::shared_ptr<StoredRun> run = lookUp(seen.id);
    if (!run || !isAsSeen(seen, run->record)) return false;
    const std::scoped_lock journal_lock(run->journal_mutex);
    if (run->is_releasing) return false;
    run->posts.push_back(text);
    return true;
  }

  std::vector<std::string> posts(const std::string& id, std::size_t skipped) override {
    return withJournal(id, [&](const StoredRun& run) { return tailOf(run.posts, skipped); });
  }

  std::optional<RunRecord> find(const std::string& id) override {
    const std::scoped_lock lock(mutex_);
    const std::shared_ptr<StoredRun> run = lookUp(id);
    if (!run) return std::nullopt;
    return recordOf(*run, Detail::complete);
  }

  std::vector<RunRecord> list(const RunFilter& filter, std::size_t most, Detail detail) override {
    const std::scoped_lock lock(mutex_);
    std::vector<RunRecord> records;
    for (const StoredRun* run : selectRuns(filter, most)) records.push_back(recordOf(*run, detail));
    return records;
  }

  Backlog backlog(const std::string& agent) override {
    const std::scoped_lock lock(mutex_);
    Backlog backlog;
    for (const StoredRun* run : selectRuns({.agent = agent, .status = Status::paused}, SIZE_MAX)) {
      for (const Wait& wait : run->parting.waits) backlog.calls[wait.kind] += wait.calls;
      backlog.oldest = std::min(run->record.updated, backlog.oldest.value_or(Time::max()));
    }
    return backlog;
  }

  std::vector<Message> takeMessages(const std::string& agent, std::size_t most,
                                    Duration lease) override {
    const std::scoped_lock lock(mutex_);
    std::vector<Message> taken;
    for (auto& [name, queued] : outbox_) {
      if (taken.size() == most || queued.agent != agent || queued.due > now()) continue;
      queued.due = now() + lease;
      ++queued.message.tries;
      taken.push_back(queued.message);
    }
    return taken;
  }

  void settleMessage(const Message& message, std::optional<Duration> retry_in) override {
    const std::scoped_lock lock(mutex_);
    const auto found = outbox_.find({message.run, message.epoch});
    if (found == outbox_.end()) return;
    if (retry_in) {
      found->second.due = now() + *retry_in;
    } else {
      outbox_.erase(found);
    }
  }

  std::vector<Entry> entries(const std::string& id, std::size_t skipped) override {
    return withJournal(id, [&](const StoredRun& run) { return tailOf(run.journal, skipped); });
  }

  std::vector<Entry> entriesAt(const std::string& id, const std::string& key) override {
    return withJournal(id, [&](const StoredRun& run) {
      std::vector<Entry> found;
      std::ranges::copy_if(run.journal, std::back_inserter(found),
                           [&](const Entry& entry) { return entry.key == key; });
      return found;
    });
  }

  void redact(const std::string& id, std::size_t position, const std::string& body) override {
    withJournal(id, [&](StoredRun& run) {
      const bool exists = position < run.journal.size();
      if (exists) run.journal[position].body = body;
      return exists;
    });
  }

  std::optional<std::string> blob(const std::string& id, const std::string& name) override {
    return withJournal(id, [&](const StoredRun& run) {
      const auto found = run.blobs.find(name);
      return found == run.blobs.end() ? std::nullopt : std::optional(found->second);
    });
  }

  Watch watch(const std::string& id, std::function<void()> changed) override {
    return watches_.add(id, std::move(changed));
  }

  Forgotten forget(const RunFilter& filter, const std::stop_token& /*hurry*/) override {
    const std::scoped_lock lock(mutex_);
    Forgotten forgotten;
    for (StoredRun* run : selectRuns(filter, by_id_.size())) {
      if (run->record.status == Status::running) {
        ++forgotten.still_running;
      } else {
        remove(*run);
        ++forgotten.runs;
      }
    }
    meters_.sweep(isWholeScope(filter) ? filter.scope : std::nullopt);
    if (isWholeScope(filter)) {
      forgotten.notes = std::erase_if(
          notes_, [&](const auto& note) { return std::get<0>(note.first) == *filter.scope; });
    }
    return forgotten;
  }

  MeterReading readMeter(const std::string& scope, const std::string& meter) override {
    const std::scoped_lock lock(mutex_);
    return meters_.read(scope, meter);
  }

  std::optional<Note> note(const NoteSpace& space, const std::string& key) override {
    const std::scoped_lock lock(mutex_);
    const auto found = notes_.find({space.scope, space.owner, key});
    if (found == notes_.end()) return std::nullopt;
    return found->second.note;
  }

  std::vector<Note> notes(const NoteSpace& space, const std::string& prefix, std::size_t most,
                          std::size_t most_bytes) override {
    const std::scoped_lock lock(mutex_);
    std::vector<const StoredNote*> found;
    for (auto at = notes_.lower_bound({space.scope, space.owner, prefix}); at != notes_.end();
         ++at) {
      const auto& [scope, owner, key] = at->first;
      if (scope != space.scope || owner != space.owner || !key.starts_with(prefix)) break;
      found.push_back(&at->second);
    }
    std::ranges::sort(found, std::greater(), &StoredNote::order);
    found.resize(std::min(most, found.size()));

    std::vector<Note> latest;
    latest.reserve(found.size());
    for (std::size_t bytes = 0; const StoredNote* stored : found) {
      bytes += stored->note.value.size();
      if (bytes > most_bytes) break;
      latest.push_back(stored->note);
    }
    return latest;
  }

  void setNote(const NoteSpace& space, const std::string& key,
               const std::optional<std::string>& value) override {
    const std::scoped_lock lock(mutex_);
    if (value) {
      notes_[{space.scope, space.owner, key}] = {{key, *value, now()}, ++last_note_};
    } else {
      notes_.erase({space.scope, space.owner, key});
    }
  }

 private:
  class MemoryClaim final : public Claim {
   public:
    MemoryClaim(MemoryStore& store, std::shared_ptr<StoredRun> run)
        : store_(store), run_(std::move(run)), cancelled_(run_->cancel.get_token()) {}
    ~MemoryClaim() override {
      if (!held_) return;
      const std::scoped_lock lock(store_.mutex_);
      run_->record.status = Status::interrupted;
    }

    void append(std::span<const Entry> entries, Durability /*durability*/,
                std::span<const Charge> charges) override {
      // Store::claim appends with the store's lock held, but then there are no charges.
      std::unique_lock store_lock(store_.mutex_, std::defer_lock);
      if (!charges.empty()) store_lock.lock();
      const std::scoped_lock lock(run_->journal_mutex);
      if (!held_) throw claimLost(run_->record.id);
      if (store_lock) store_.meters_.charge(run_->record.scope, run_->record.number, charges);
      for (const Entry& entry : entries) {
        run_->journal.push_back({entry.key, entry.kind, entry.body, entry.time});
        run_->keep(entry.blobs);
      }
      post_count_ = run_->posts.size();
      store_.watches_.notify(run_->record.id);
    }

    void release(Status status, const std::string& outcome, const Parting& parting) override {
      {
        const std::scoped_lock lock(run_->journal_mutex);
        if (!held_) throw claimLost(run_->record.id);
        post_count_ = run_->posts.size();
        if (parting.posts && parting.posts != post_count_) throw UnseenPostError();
        held_ = false;
        run_->is_releasing = true;
      }
      store_.recordRelease(*run_, statusAfterRelease(status), outcome, parting);
      store_.watches_.notify(run_->record.id);
    }

    std::size_t postCount() const override { return post_count_; }
    std::stop_token cancelRequested() const override { return cancelled_; }

   private:
    MemoryStore& store_;
    std::shared_ptr<StoredRun> run_;
    std::stop_token cancelled_;
    std::atomic<std::size_t> post_count_ = 0;
    bool held_ = true;  // guarded by the run's journal_mutex
  };

  /// Calls `use` with the run's journal locked. Gives nothing if there is no such run.
  template <typename Use>
  std::invoke_result_t<Use, StoredRun&> withJournal(const std::string& id, const Use& use) {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<StoredRun> run = lookUp(id);
    lock.unlock();
    if (!run) return {};
    const std::scoped_lock journal_lock(run->journal_mutex);
    return use(*run);
  }

  /// If the run has ended, this may evict the run that ended longest ago.
  void recordRelease(StoredRun& run, Status status, const std::string& outcome,
                     const Parting& parting) {
    const std::scoped_lock lock(mutex_);
    const RunRecord& record = run.record;
    if (!parting.message.empty()) {
      outbox_[{record.number, record.epoch}] = {
          {record.number, record.epoch, 0, parting.message}, record.agent, now()};
    }
    run.parting = {parting.brief_outcome, parting.waits};
    run.record.status = status;
    run.record.outcome = outcome;
    run.record.updated = now();
    {
      const std::scoped_lock journal_lock(run.journal_mutex);
      run.is_releasing = false;
    }
    if (!hasEnded(status)) return;
    run.place_among_ended = ended_.insert(ended_.end(), &run);
    if (ended_.size() > ended_runs_in_memory) remove(*ended_.front());
  }

  // The functions below need mutex_ held.

  std::shared_ptr<StoredRun> lookUp(const std::string& id) const {
    const auto found = by_id_.find(id);
    return found == by_id_.end() ? nullptr : found->second;
  }

  std::vector<StoredRun*> selectRuns(const RunFilter& filter, std::size_t most) const {
    std::vector<StoredRun*> chosen;
    const auto consider = [&](StoredRun* run) {
      if (run && chosen.size() < most && matches(filter, run->record) &&
          waitsMatch(filter, run->parting.waits))
        chosen.push_back(run);
    };
    if (filter.id) {
      consider(lookUp(*filter.id).get());
      return chosen;
    }
    if (filter.number_above) {
      auto at = std::reverse_iterator(newest_first_.lower_bound(*filter.number_above));
      for (; at != newest_first_.rend() && chosen.size() < most; ++at) consider(at->second);
      return chosen;
    }
    auto at = newest_first_.upper_bound(filter.number_below.value_or(last_number_ + 1));
    for (; at != newest_first_.end() && chosen.size() < most; ++at) consider(at->second);
    return chosen;
  }

  std::unique_ptr<Claim> grantClaim(const std::shared_ptr<StoredRun>& run, Time time) {
    // A new source, so that a cancel aimed at an earlier claim does not stop this one.
    run->cancel = std::stop_source();
    run->record.status = Status::running;
    run->record.updated = time;
    ++run->record.epoch;
    return std::make_unique<MemoryClaim>(*this, run);
  }

  void removeFromEnded(StoredRun& run) {
    if (run.place_among_ended) ended_.erase(*run.place_among_ended);
    run.place_among_ended.reset();
  }

  void remove(StoredRun& run) {
    removeFromEnded(run);
    if (--run.manifest->second == 0) manifests_.erase(run.manifest);
    outbox_.erase(outbox_.lower_bound({run.record.number, 0}),
                  outbox_.lower_bound({run.record.number + 1, 0}));
    newest_first_.erase(run.record.number);
    by_id_.erase(by_id_.find(run.record.id));
  }

  Watches watches_;

  std::mutex mutex_;  // guards all below
  std::unordered_map<std::string, std::shared_ptr<StoredRun>> by_id_;
  std::map<std::int64_t, StoredRun*, std::greater<>> newest_first_;
  std::list<StoredRun*> ended_;  // in the order of ending
  Manifests manifests_;
  std::int64_t last_number_ = 0;
  std::map<NoteKey, StoredNote> notes_;
  std::uint64_t last_note_ = 0;
  MemoryMeters meters_;
  std::map<std::pair<std::int64_t, std::int64_t>, QueuedMessage> outbox_;  // by run and epoch
};

}  // namespace

std::unique_ptr<Store> openMemoryStore() {
  return std::make_unique<MemoryStore>();
}

}  // namespace mortise::store
