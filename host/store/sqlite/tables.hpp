// The SQL for runs, journals and notes. Functions that write must be called in a transaction.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "store/sqlite/connection.hpp"

namespace mortise::store::sqlite {

/// One claim on one run.
struct Tenure {
  std::int64_t run = 0;  ///< the run's number
  std::int64_t epoch = 0;

  auto operator<=>(const Tenure&) const = default;
};

/// Whether `owner` is alive and still holds a claim.
using IsHeld = std::function<bool(std::int64_t owner, Tenure tenure)>;

/// The tenure of a new run, or none if its id is taken.
std::optional<Tenure> insertRun(Connection& db, const NewRun& run, std::int64_t owner);

/// Gives a run to `owner`, in the epoch of `tenure`.
void takeRun(Connection& db, Tenure tenure, std::int64_t owner);

/// Returns false, with nothing changed, if the tenure is over.
bool releaseRun(Connection& db, Tenure tenure, Status status, const std::string& outcome);

/// Leaves a run with no owner and otherwise as it is, unless the tenure is over.
void abandonRun(Connection& db, Tenure tenure);

void markForCancelling(Connection& db, std::int64_t run);
std::vector<Tenure> markedForCancelling(Connection& db, std::int64_t owner);

enum class Detail {
  none,      ///< no start, outcome or manifest
  summary,   ///< no manifest
  complete,  ///< everything
};

/// The newest `most`, newest first.
std::vector<RunRecord> selectRuns(Connection& db, const RunFilter& filter, std::size_t most,
                                  Detail detail, const IsHeld& is_held);

/// With its journal.
void deleteRun(Connection& db, std::int64_t run);
void deleteUnusedManifests(Connection& db);

/// Returns false, with nothing changed, if the tenure is over.
bool insertEntries(Connection& db, Tenure tenure, std::span<const Entry> entries);
std::vector<Entry> selectEntries(Connection& db, const std::string& id, std::size_t skipped);

std::optional<Note> selectNote(Connection& db, const NoteSpace& space, const std::string& key);
std::vector<Note> selectNotes(Connection& db, const NoteSpace& space, const std::string& prefix,
                              std::size_t most, std::size_t most_bytes);
void writeNote(Connection& db, const NoteSpace& space, const std::string& key,
               const std::optional<std::string>& value);
std::size_t deleteNotes(Connection& db, const std::string& scope);

}  // namespace mortise::store::sqlite
