// The SQL for hosts, runs, journals and notes. Each step is one statement, and so one transaction.
#pragma once

#include <span>

#include "store/postgres/connection.hpp"
#include "store/store.hpp"

namespace mortise::store::postgres {

/// One claim on one run. It is made before the claim is, so that the host can find a claim again
/// whose commit it never heard of.
struct Ticket {
  std::string run;
  std::int64_t host = 0;
  std::int64_t number = 0;  ///< among those of the host
};

/// Gives the host's number.
Statement insertHost(Duration term);

/// Gives no row if the lease has run out.
Statement renewHost(std::int64_t host, Duration term);
Statement deleteHost(std::int64_t host);

/// Gives no row if the id is taken.
Statement insertRun(const NewRun& run, const Ticket& ticket);

/// Gives the length of the journal, or no row if the run has an owner or is no longer as `seen`.
Statement takeRun(const RunRecord& seen, const Ticket& ticket, std::span<const Entry> entries);

/// These two give no row if the ticket is void. To repeat one changes nothing more.
Statement insertEntries(const Ticket& ticket, std::int64_t first, std::span<const Entry> entries);
Statement releaseRun(const Ticket& ticket, Status status, const std::string& outcome);

Statement abandonRun(const Ticket& ticket);

/// Gives up the runs of `host` whose tickets are not `held`, and not later than the `last`.
Statement abandonOthers(std::int64_t host, const std::vector<std::int64_t>& held,
                        std::int64_t last);

/// Gives no row if the run has no owner.
Statement askToCancel(const std::string& id);

enum class Detail { summary, complete };
Statement selectRuns(const RunFilter& filter, std::size_t most, Detail detail);
std::vector<RunRecord> runsIn(const Rows& rows);

Statement selectEntries(const std::string& id, std::size_t skipped);
std::vector<Entry> entriesIn(const Rows& rows);

Statement deleteMatching(const RunFilter& filter);
Forgotten forgottenIn(const Rows& rows);

Statement selectNote(const NoteSpace& space, const std::string& key);
Statement selectNotes(const NoteSpace& space, const std::string& prefix, std::size_t most,
                      std::size_t most_bytes);
std::vector<Note> notesIn(const Rows& rows);
Statement writeNote(const NoteSpace& space, const std::string& key,
                    const std::optional<std::string>& value);

}  // namespace mortise::store::postgres
