// The SQL for runs, journals and notes. Functions that write must be called in a transaction.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "store/sqlite/connection.hpp"

namespace mortise::store::sqlite {

/// One claim on one run. Each claim raises the run's epoch, and writes check the epoch, so an owner
/// that has been replaced cannot write.
struct ClaimId {
  std::int64_t run = 0;  ///< the run's number
  std::int64_t epoch = 0;

  auto operator<=>(const ClaimId&) const = default;
};

/// Whether `owner` is alive and still holds a claim.
using IsHeld = std::function<bool(std::int64_t owner, ClaimId claim_id)>;

/// The claim of a new run, or none if its id is taken.
std::optional<ClaimId> insertRun(Connection& db, const NewRun& run, std::int64_t owner);

/// Gives a run to `owner`, in the epoch of `claim_id`.
void takeRun(Connection& db, ClaimId claim_id, std::int64_t owner);

/// Returns false, with nothing changed, if the claim is over.
bool releaseRun(Connection& db, ClaimId claim_id, Status status, const std::string& outcome,
                const Parting& parting);

/// Leaves a run with no owner and otherwise as it is, unless the claim is over.
void abandonRun(Connection& db, ClaimId claim_id);

/// Asks the run's present owner to cancel it. That host polls `markedForCancelling`.
void markForCancelling(Connection& db, std::int64_t run);
std::vector<ClaimId> markedForCancelling(Connection& db, std::int64_t owner);

/// As Store::list.
std::vector<RunRecord> selectRuns(Connection& db, const RunFilter& filter, std::size_t most,
                                  Detail detail, const IsHeld& is_held);

/// Deletes all that belongs to it too, but for its charges.
void deleteRun(Connection& db, std::int64_t run);
void deleteUnusedManifests(Connection& db);

/// Gives how many posts the run has, or nothing, with nothing changed, if the claim is over.
std::optional<std::size_t> insertEntries(Connection& db, ClaimId claim_id,
                                         std::span<const Entry> entries);
std::vector<Entry> selectEntries(Connection& db, const std::string& id, std::size_t skipped);
std::vector<Entry> selectEntriesAt(Connection& db, const std::string& id, const std::string& key);
void updateEntry(Connection& db, const std::string& id, std::size_t position,
                 const std::string& body);
std::optional<std::string> selectBlob(Connection& db, const std::string& id,
                                      const std::string& name);

void insertPost(Connection& db, std::int64_t run, const std::string& text);
std::vector<std::string> selectPosts(Connection& db, const std::string& id, std::size_t skipped);

Backlog selectBacklog(Connection& db, const std::string& agent);

bool hasMessagesDue(Connection& db, const std::string& agent);
std::vector<Message> leaseMessages(Connection& db, const std::string& agent, std::size_t most,
                                   Duration lease);
void settleMessage(Connection& db, const Message& message, std::optional<Duration> retry_in);

std::optional<Note> selectNote(Connection& db, const NoteSpace& space, const std::string& key);
std::vector<Note> selectNotes(Connection& db, const NoteSpace& space, const std::string& prefix,
                              std::size_t most, std::size_t most_bytes);
void writeNote(Connection& db, const NoteSpace& space, const std::string& key,
               const std::optional<std::string>& value);
std::size_t deleteNotes(Connection& db, const std::string& scope);

}  // namespace mortise::store::sqlite
