// The SQL for hosts, runs, journals and notes. Each step is one statement, and so one transaction.
#pragma once

#include <span>

#include "store/postgres/connection.hpp"
#include "store/store.hpp"

namespace mortise::store::postgres {

/// Identifies one claim on one run. The host makes it up before it claims the run, so that it can
/// find the claim again if the reply to the commit is lost.
struct Ticket {
  std::string run;
  std::int64_t host = 0;
  std::int64_t number = 0;  ///< counts up within this host
};

/// Gives the host's number.
Statement insertHost(Duration term);

/// Gives no row if the lease has run out.
Statement renewHost(std::int64_t host, Duration term);
Statement deleteHost(std::int64_t host);

/// Gives no row if the id is taken.
Statement insertRun(const NewRun& run, const Ticket& ticket, std::span<const Charge> charges);

/// Gives the length of the journal, or no row if the run has an owner or is no longer as `seen`.
Statement takeRun(const RunRecord& seen, const Ticket& ticket, std::span<const Entry> entries);

/// These two give no row if the ticket is void, or for a release, if the run has other posts. They
/// are idempotent, so they may be sent again after a lost reply. `first` is the length of the
/// journal before `entries`.
Statement insertEntries(const Ticket& ticket, std::int64_t first, std::span<const Entry> entries,
                        std::span<const Charge> charges);
Statement releaseRun(const Ticket& ticket, Status status, const std::string& outcome,
                     const Parting& parting);

/// Marks the run as interrupted, if it is still running under this ticket.
Statement abandonRun(const Ticket& ticket);

/// Marks as interrupted each running run of `host` whose ticket is at most `last` and not in
/// `held`.
Statement abandonOthers(std::int64_t host, const std::vector<std::int64_t>& held,
                        std::int64_t last);

/// Gives no row if the run has no owner.
Statement askToCancel(const std::string& id);

/// Gives the ids of the runs that `host` has been asked to cancel since it last looked. It also
/// deletes the requests that other hosts have left for an hour.
Statement takeCancels(std::int64_t host);

Statement selectRuns(const RunFilter& filter, std::size_t most, Detail detail);
std::vector<RunRecord> runsIn(const Rows& rows);

Statement selectEntries(const std::string& id, std::size_t skipped);
Statement selectEntriesAt(const std::string& id, const std::string& key);
Statement updateEntry(const std::string& id, std::size_t position, const std::string& body);
std::vector<Entry> entriesIn(const Rows& rows);

/// It gives a row if it stored the text.
Statement insertPost(const RunRecord& seen, const std::string& text);

Statement selectPosts(const std::string& id, std::size_t skipped);
Statement selectBlob(const std::string& id, const std::string& name);
std::vector<std::string> textsIn(const Rows& rows);

Statement deleteMatching(const RunFilter& filter);
Forgotten forgottenIn(const Rows& rows);

Statement selectBacklog(const std::string& agent);
Backlog backlogIn(const Rows& rows);

Statement leaseMessages(const std::string& agent, std::size_t most, Duration lease);
std::vector<Message> messagesIn(const Rows& rows);
Statement settleMessage(const Message& message, std::optional<Duration> retry_in);

Statement selectMeter(const std::string& scope, const std::string& meter);
MeterReading meterIn(const Rows& rows);

Statement selectNote(const NoteSpace& space, const std::string& key);
Statement selectNotes(const NoteSpace& space, const std::string& prefix, std::size_t most,
                      std::size_t most_bytes);
std::vector<Note> notesIn(const Rows& rows);
Statement writeNote(const NoteSpace& space, const std::string& key,
                    const std::optional<std::string>& value);

}  // namespace mortise::store::postgres
