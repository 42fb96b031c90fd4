// Where runs, their journals and notes are kept. The store does not look inside the JSON that it is
// given. Every function throws an Error of kind `store` if the store cannot be read or written.
// Nothing of that call was stored then, unless only the final sync to disk failed.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/names.hpp"
#include "base/units.hpp"

namespace mortise::store {

using Time = std::chrono::sys_time<Duration>;
Time now();

enum class Status {
  running,
  interrupted,  ///< its owner stopped, or died
  paused,
  done,
  limit,
  failed,
  cancelled,
};

constexpr auto namesOf(Status /*status*/) {
  return enumNames<Status>("running", "interrupted", "paused", "done", "limit", "failed",
                           "cancelled");
}

/// Bytes that belong to a run, and that are read only when they are asked for by name.
struct Blob {
  std::string name;
  std::string bytes;
};

/// One line of a run's journal.
struct Entry {
  std::string key;  ///< such as "3.1/0.0"; several entries may have one key
  std::string kind;
  std::string body;
  Time time;
  std::vector<Blob> blobs;  ///< stored with it, and not read back with it
};

struct NewRun {
  std::string id;
  std::string scope;
  std::string agent;
  std::string conversation;  ///< or empty
  std::string manifest;      ///< the same for many runs
  std::string start;         ///< the input, and whatever else the run began with
  std::string brief_start;   ///< what a list gets in its place, if that is long
  std::vector<Blob> blobs;   ///< as of an Entry
};

struct RunRecord : NewRun {
  Status status = Status::running;  ///< a run whose owner has died reads as `interrupted`
  std::string outcome;              ///< as of the last release; empty before the first
  std::int64_t epoch = 0;           ///< rises with each claim, so a stale owner can be refused
  std::int64_t number = 0;          ///< rises with each new run
  Time created;
  Time updated;  ///< when it was last claimed or released
};

/// Each field that is set narrows the choice.
struct RunFilter {
  std::optional<std::string> id;
  std::optional<std::string> scope;
  std::optional<std::string> agent;
  std::optional<std::string> conversation;
  bool of_any_user = false;  ///< `conversation` also matches what `ofUser` makes of it
  std::optional<Status> status;
  std::optional<Time> updated_before;
  std::optional<std::int64_t> number_below;
  std::optional<std::int64_t> number_above;  ///< with this, a list has the oldest first
  std::optional<std::string> waiting_for;    ///< a kind of Wait
  std::optional<Time> wait_expired_by;

  bool operator==(const RunFilter&) const = default;
};

/// How much of a run to read, so that nobody pays for a long input that they do not use.
enum class Detail {
  none,      ///< no start, outcome or manifest
  brief,     ///< the start and the outcome, or their brief forms where those were given
  whole,     ///< no manifest
  complete,  ///< everything
};

/// The calls of a paused run that wait for one kind of thing.
struct Wait {
  std::string kind;
  std::int64_t calls = 0;
  std::optional<Time> expires;  ///< the first of them that does
};

/// What is stored with an outcome, in the same step.
struct Parting {
  std::string brief_outcome;         ///< as NewRun::brief_start
  std::vector<Wait> waits;           ///< they end with the next claim
  std::string message;               ///< if there is one, it goes into the outbox
  std::optional<std::size_t> posts;  ///< if set, the run must have had just so many
};

/// A text was posted to the run after its owner last looked, so the release was not stored.
struct UnseenPostError : Error {
  UnseenPostError() : Error(ErrorKind::conflict, "a message came as the run was ending") {}
};

/// What waits in all the runs of one agent.
struct Backlog {
  std::map<std::string, std::int64_t> calls;  ///< by kind
  std::optional<Time> oldest;
};

/// A message in the outbox. It stays there until it is settled, or its run is forgotten.
struct Message {
  std::int64_t run = 0;  ///< the run's number and its epoch, which together name the message
  std::int64_t epoch = 0;
  std::int64_t tries = 0;  ///< this one included
  std::string body;
};

enum class Durability {
  process,  ///< survives the death of the process
  machine,  ///< synced, with all before it: survives a loss of power
};

/// A share of a quota. A meter adds up the charges of one scope that have not expired.
struct Charge {
  std::string meter;
  std::string key;  ///< a run is charged only once under each, however often it asks
  std::int64_t amount = 0;
  std::int64_t most = std::numeric_limits<std::int64_t>::max();  ///< that the meter may then show
  Duration lasts{};
};

struct MeterReading {
  std::int64_t total = 0;
  Duration falls_in{};  ///< until the first of its charges expires
};

/// A charge would take its meter past the most, so nothing of that call was stored.
struct OverQuotaError : Error {
  OverQuotaError() : Error(ErrorKind::limit, "a quota is used up") {}
};

/// The sole right to add to one run. If it is destroyed without a `release`, the run reads as
/// `interrupted`. Several threads of the run may use it at once. It must not outlive its store.
class Claim {
 public:
  virtual ~Claim() = default;

  /// Stores all of the entries and charges, or none. Throws an Error of kind `conflict` if the
  /// claim has been lost, or an OverQuotaError.
  virtual void append(std::span<const Entry> entries, Durability durability,
                      std::span<const Charge> charges = {}) = 0;

  /// Records the run's status and outcome, synced, and ends the claim. After an UnseenPostError
  /// the claim goes on, and `postCount` has grown.
  virtual void release(Status status, const std::string& outcome, const Parting& parting = {}) = 0;

  /// How many texts had been posted to the run when this claim last wrote. It costs nothing.
  virtual std::size_t postCount() const = 0;

  /// A token that is stopped within about a second of a Store::requestCancel, from any process.
  virtual std::stop_token cancelRequested() const = 0;
};

/// Notes are kept apart by scope, and within it by their owner, a plugin's instance.
struct NoteSpace {
  std::string scope;
  std::string owner;
};

struct Note {
  std::string key;
  std::string value;
  Time time;
};

struct Forgotten {
  std::size_t runs = 0;
  std::size_t notes = 0;
  std::size_t still_running = 0;  ///< matched, and were kept because they have a live owner
};

/// A subscription from Store::watch. Destroying it unsubscribes, and must happen before the store
/// is destroyed.
using Watch = std::shared_ptr<void>;

/// Any number of threads may use one.
class Store {
 public:
  virtual ~Store() = default;

  /// Throws an Error of kind `conflict` if the id is taken, or an OverQuotaError. Not synced: to
  /// sync it, append with Durability::machine, which needs no entries.
  virtual std::unique_ptr<Claim> create(const NewRun& run,
                                        std::span<const Charge> charges = {}) = 0;

  /// Takes over a run and appends `entries`, synced, as one step. Throws an Error of kind
  /// `conflict`, with nothing changed, if the run has a live owner or has been claimed or released
  /// since `seen` was read. So if several hosts claim with the same `seen`, only one wins. If the
  /// run has been forgotten, the kind is `not_found`.
  virtual std::unique_ptr<Claim> claim(const RunRecord& seen, std::span<const Entry> entries) = 0;

  /// Tells the run's live owner to cancel it. Returns false if it has none.
  virtual bool requestCancel(const std::string& id) = 0;

  /// Adds a text for the run's owner to read, synced. Returns false, with nothing stored, if the
  /// run has been claimed, released or forgotten since `seen` was read.
  virtual bool post(const RunRecord& seen, const std::string& text) = 0;

  /// In the order of posting, without the first `skipped`.
  virtual std::vector<std::string> posts(const std::string& id, std::size_t skipped) = 0;

  virtual std::optional<RunRecord> find(const std::string& id) = 0;

  /// Up to `most` runs that match, newest first.
  virtual std::vector<RunRecord> list(const RunFilter& filter, std::size_t most,
                                      Detail detail = Detail::whole) = 0;

  /// Its cost does not grow with the runs.
  virtual Backlog backlog(const std::string& agent) = 0;

  /// Up to `most` messages about the agent's runs that are due. Nobody is given them again for as
  /// long as the `lease`.
  virtual std::vector<Message> takeMessages(const std::string& agent, std::size_t most,
                                            Duration lease) = 0;

  /// Deletes a message, or with `retry_in`, has it fall due then.
  virtual void settleMessage(const Message& message, std::optional<Duration> retry_in) = 0;

  /// In the order of appending, without the first `skipped`.
  virtual std::vector<Entry> entries(const std::string& id, std::size_t skipped = 0) = 0;

  /// Those with one key. It looks through the whole journal, so it is for rare use.
  virtual std::vector<Entry> entriesAt(const std::string& id, const std::string& key) = 0;

  /// Replaces the body of the entry that `entries` gives at `position`, if there is one. It is only
  /// for erasing words. The next `forget` syncs it, and removes the traces of the old body.
  virtual void redact(const std::string& id, std::size_t position, const std::string& body) = 0;

  virtual std::optional<std::string> blob(const std::string& id, const std::string& name) = 0;

  /// Calls `changed` soon after any process appends to the run, claims it or releases it, and
  /// perhaps at other times, but not when its owner dies. It is called on any thread, and must
  /// neither block nor use the store or a watch.
  virtual Watch watch(const std::string& id, std::function<void()> changed) = 0;

  /// Deletes runs, leaving no trace of them on disk. A filter that has a scope and nothing else
  /// deletes that scope's notes and meters too; other meters go only once all their charges have
  /// expired. If the runs were deleted but traces may remain, it throws an Error that says so. It
  /// may wait for
  /// its turn, but no longer once `hurry` is requested.
  virtual Forgotten forget(const RunFilter& filter, const std::stop_token& hurry = {}) = 0;

  virtual MeterReading readMeter(const std::string& scope, const std::string& meter) = 0;

  virtual std::optional<Note> note(const NoteSpace& space, const std::string& key) = 0;

  /// The notes whose key starts with `prefix`, the latest written first, up to `most` of them and
  /// `most_bytes` of their values.
  virtual std::vector<Note> notes(const NoteSpace& space, const std::string& prefix,
                                  std::size_t most, std::size_t most_bytes) = 0;

  /// With no value, erases the note. Synced.
  virtual void setNote(const NoteSpace& space, const std::string& key,
                       const std::optional<std::string>& value) = 0;
};

/// The name under which one user of a scope has a conversation or a plugin's notes to themselves.
/// With no user it is `name`.
std::string ofUser(std::string name, std::string_view user);

/// Visits all that match, the newest first, a page at a time.
void forEachRun(Store& store, RunFilter filter, Detail detail,
                const std::function<void(RunRecord&)>& visit);

/// `location` is "memory", a postgresql:// URL, or the path of a SQLite file. What the store needs
/// there is made on first use.
std::unique_ptr<Store> openStore(const std::string& location);

/// Whether `location` is a URL, which must never be shown because it may hold a password.
bool isUrl(std::string_view location);

/// MORTISE_STORE, or else a file under XDG_STATE_HOME.
std::string defaultLocation();

}  // namespace mortise::store
