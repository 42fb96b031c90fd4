#include "store/postgres/lease.hpp"

#include "base/log.hpp"

namespace mortise::store::postgres {
namespace {

constexpr int renewals_per_term = 10;
constexpr Duration longest_rest{1000};  // and so the longest that a cancel can take to arrive

}  // namespace

Lease::Lease(const std::string& url, Duration term) : pool_(url, 1), term_(term) {
  const PeriodicTask::Plan plan{.name = "renew this host's lease",
                                .rest = std::min(term / renewals_per_term, longest_rest)};
  renewer_.emplace(plan, [this, rest = plan.rest](const std::stop_token& /*stop*/) {
    renew();
    abandonOrphans();
    heedCancels();
    return rest;
  });
}

Lease::~Lease() {
  renewer_.reset();
  try {
    // Other hosts can then take over its runs at once, without waiting for the expiry.
    if (host_ != 0) pool_.run(deleteHost(host_));
  } catch (const std::exception& error) {
    logAt(LogLevel::debug, "this host's lease is left to run out: {}", error.what());
  }
}

Ticket Lease::issue(const std::string& run, std::stop_source cancel) {
  std::unique_lock lock(mutex_);
  // There is no lease yet, or it may have run out, which would make the ticket void from the start.
  if (Clock::now() >= end_) {
    lock.unlock();
    renew();
    lock.lock();
  }
  holders_.emplace(++last_ticket_, Holder{run, std::move(cancel)});
  return {.run = run, .host = host_, .number = last_ticket_};
}

void Lease::retire(const Ticket& ticket) {
  const std::scoped_lock lock(mutex_);
  holders_.erase(ticket.number);
}

bool Lease::covers(const Ticket& ticket) const {
  const std::scoped_lock lock(mutex_);
  return ticket.host == host_ && Clock::now() < end_;
}

void Lease::cancel(const std::string& run) {
  std::vector<std::stop_source> cancels;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [number, holder] : holders_) {
      if (holder.run == run) cancels.push_back(holder.cancel);
    }
  }
  for (const std::stop_source& each : cancels) each.request_stop();  // callbacks may use the store
}

void Lease::renew() {
  std::unique_lock lock(mutex_);
  const std::int64_t host = host_;
  lock.unlock();

  // Timed from before the request, so that the lease ends here no later than in the database.
  const auto end = Clock::now() + term_;
  const bool renewed = !pool_.run(renewHost(host, term_)).empty();
  const std::int64_t next = renewed ? host : pool_.run(insertHost(term_)).integer(0, 0);

  lock.lock();
  if (host_ != host) return;  // another thread was quicker to take a new lease
  host_ = next;
  end_ = std::max(end_, end);
  lock.unlock();
  if (!renewed && host != 0) {
    logAt(LogLevel::warning, "this host's lease ran out, so its runs were handed back");
  }
}

/// Marks as interrupted the runs that the database gives to this host, but that no Claim holds.
/// Either the Claim was destroyed during an outage, or the reply to its commit never came.
void Lease::abandonOrphans() {
  std::unique_lock lock(mutex_);
  std::vector<std::int64_t> held;
  held.reserve(holders_.size());
  for (const auto& [number, holder] : holders_) held.push_back(number);
  // A ticket issued after the unlock is missing from `held`, so last_ticket_ bounds the statement.
  const Statement statement = abandonOthers(host_, held, last_ticket_);
  lock.unlock();
  pool_.run(statement);
}

void Lease::heedCancels() {
  std::unique_lock lock(mutex_);
  const Statement statement = takeCancels(host_);
  lock.unlock();
  const Rows runs = pool_.run(statement);
  for (int row = 0; row < runs.size(); ++row) cancel(runs.bytes(row, 0));
}

}  // namespace mortise::store::postgres
