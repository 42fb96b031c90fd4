// One turn of a conversation is worked on at a time, whichever processes have them, so that each
// sees all before it. A turn that is paused, or whose host has died, holds up nobody.
#pragma once

#include <array>
#include <functional>
#include <optional>

#include "base/concurrency/cancellation.hpp"
#include "run/request.hpp"

namespace mortise::run {

/// A job's place in the line of its conversation, if it has one.
///
/// It is Lamport's bakery algorithm, over the store. A job whose run is stored as running looks for
/// others. If there are none it goes ahead, and never takes a ticket. Otherwise it writes one in a
/// note, and waits for each that has a lower ticket or none.
class Turn {
 public:
  /// The job has just claimed its run. The store must outlive this.
  Turn(store::Store& store, const Request& request, bool is_start);
  ~Turn();

  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  /// Returns once it is the first. Throws what Cancellation::check throws.
  void await(const Cancellation& cancellation) const;

  /// Calls `listener`, for which the job waits. A turn that it performs would wait for the job in
  /// turn, for ever, so that one goes ahead at once.
  void lendTo(const std::function<void()>& listener) const;

 private:
  /// A start comes in the order of its run's number, so that it is never overtaken by a turn which
  /// it would not see. A resume comes after all that are there. The last number breaks ties.
  using Ticket = std::array<std::int64_t, 3>;

  struct Rival {
    store::RunRecord run;
    std::optional<Ticket> ticket;
  };

  std::vector<store::RunRecord> running() const;
  std::optional<Ticket> ticketOf(const store::RunRecord& run) const;
  Ticket ticketForResume(const std::vector<store::RunRecord>& others,
                         std::int64_t own_number) const;
  std::optional<Rival> nextAhead() const;
  void awaitChangeOf(const Rival& rival, const Cancellation& cancellation) const;

  store::Store& store_;
  store::RunFilter conversation_;
  std::string run_;
  std::string note_;  // its key; empty if the job took no ticket
  Ticket ticket_{};
};

}  // namespace mortise::run
