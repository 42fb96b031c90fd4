#include "serve/events/follower.hpp"

#include <algorithm>

#include "run/later_turns.hpp"

namespace mortise::serve {
namespace {

/// The store's watch does not fire when a run's owner dies, so the run is also polled.
constexpr std::chrono::seconds poll_interval{1};

Error serviceStopping(const std::string& id) {
  return Error(ErrorKind::interrupted,
               "the service is stopping; run {} is kept, and goes on when one is up", id);
}

bool isSettled(const Backend& backend, const store::RunRecord& record) {
  if (record.status == store::Status::interrupted) return !backend.isOursToRecover(record);
  return record.status != store::Status::running;
}

}  // namespace

store::RunRecord follow(Backend& backend, const std::string& id, std::size_t skipped,
                        const FeedListener& listener) {
  const std::shared_ptr<Feed> feed = backend.feeds().get(id);
  const store::Watch watch = backend.store().watch(id, [feed] { feed->touch(); });
  const std::stop_token drained = backend.supervisor().drained();
  Feed::Mark mark;
  std::size_t position = skipped;
  std::map<std::string, std::size_t> latest_of_key;
  for (auto next_poll = Clock::now();;) {
    const std::uint64_t changes = mark.changes;
    std::vector<FeedEvent> news = feed->read(mark, {drained, next_poll});
    std::erase_if(news, [&](const FeedEvent& event) {
      return event.position < std::max(skipped, latest_of_key[event.key]);  // overtaken
    });
    const bool last_poll = drained.stop_requested();
    if (mark.changes == changes && Clock::now() < next_poll && !last_poll) {
      listener(news);
      continue;
    }

    // The status is read before the entries, so that a settled run has none that are still missing.
    store::RunRecord record = backend.supervisor().find(id);
    std::vector<FeedEvent> all;
    for (store::Entry& entry : backend.store().entries(id, position)) {
      latest_of_key[entry.key] = ++position;
      all.push_back({entry.key, std::move(entry), position});
    }
    std::ranges::move(news, std::back_inserter(all));
    std::ranges::stable_sort(all, {}, &FeedEvent::position);
    listener(all);
    if (isSettled(backend, record)) return record;
    if (last_poll) throw serviceStopping(id);
    next_poll = Clock::now() + poll_interval;
  }
}

run::Report awaitOutcome(Backend& backend, const Launched& run, const Exchange& client) {
  if (run.report.valid()) {
    while (run.report.wait_for(poll_interval) != std::future_status::ready) client.checkClient();
    const run::Report& report = run.report.get();
    const ErrorKind kind = report.error ? report.error->kind : ErrorKind::internal;
    if (kind == ErrorKind::interrupted) throw serviceStopping(run.id);
    if (kind == ErrorKind::store) throw Error(kind, "{}", report.error->message);
    if (kind != ErrorKind::conflict) return report;  // or else another replica has the run now
  }
  const auto stay = [&](const std::vector<FeedEvent>& /*news*/) { client.checkClient(); };
  return run::currentReport(backend.store(), follow(backend, run.id, 0, stay));
}

void EventWriter::write(std::string_view events) {
  constexpr std::chrono::seconds longest_silence{15};
  if (events.empty() && since(written_) >= longest_silence) events = ":\n\n";
  if (!events.empty()) written_ = Clock::now();
  exchange_.stream(events);
  if (events.empty()) exchange_.checkClient();
}

}  // namespace mortise::serve
