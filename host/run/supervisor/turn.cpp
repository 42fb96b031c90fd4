#include "run/supervisor/turn.hpp"

#include <algorithm>
#include <condition_variable>

#include "base/log.hpp"

namespace mortise::run {
namespace {

/// No watch fires when a host dies, or when a ticket is taken.
constexpr Duration time_between_looks{200};

constexpr const char* ticket_notes = "(turns)";

thread_local const Turn* lender = nullptr;

/// With the epoch, a note that a dead host left is never taken for that of a later job.
std::string noteKeyOf(const store::RunRecord& run) {
  return fmt::format("{} {}", run.id, run.epoch);
}

}  // namespace

Turn::Turn(store::Store& store, const Request& request, bool is_start)
    : store_(store),
      conversation_{.scope = request.scope, .conversation = request.storedConversation()},
      run_(request.id) {
  if (request.conversation.empty()) return;
  if (lender && &lender->store_ == &store_ && lender->conversation_ == conversation_) return;

  const std::vector<store::RunRecord> all = running();
  const auto own = std::ranges::find(all, run_, &store::RunRecord::id);
  if (own == all.end() || all.size() == 1) return;

  ticket_ = is_start ? Ticket{own->number, 0, own->number} : ticketForResume(all, own->number);
  note_ = noteKeyOf(*own);
  store_.setNote({request.scope, ticket_notes}, note_,
                 writeJson(JsonArray(ticket_.begin(), ticket_.end())));
}

Turn::~Turn() {
  try {
    if (!note_.empty()) store_.setNote({*conversation_.scope, ticket_notes}, note_, std::nullopt);
  } catch (const std::exception& error) {
    logAt(LogLevel::debug, "a turn's ticket stays in the store: {}", error.what());
  }
}

void Turn::await(const Cancellation& cancellation) const {
  if (note_.empty()) return;
  while (const std::optional<Rival> rival = nextAhead()) awaitChangeOf(*rival, cancellation);
}

void Turn::lendTo(const std::function<void()>& listener) const {
  const std::shared_ptr<void> restore(nullptr,
                                      [outer = lender](void* /*none*/) { lender = outer; });
  if (!conversation_.conversation->empty()) lender = this;
  listener();
}

std::vector<store::RunRecord> Turn::running() const {
  store::RunFilter filter = conversation_;
  filter.status = store::Status::running;
  return store_.list(filter, SIZE_MAX, store::Detail::none);
}

std::optional<Turn::Ticket> Turn::ticketOf(const store::RunRecord& run) const {
  const auto note = store_.note({run.scope, ticket_notes}, noteKeyOf(run));
  if (!note) return std::nullopt;
  auto numbers = decodeJson<std::vector<std::int64_t>>(parseJson(note->value));
  return Ticket{numbers.at(0), numbers.at(1), numbers.at(2)};
}

Turn::Ticket Turn::ticketForResume(const std::vector<store::RunRecord>& others,
                                   std::int64_t own_number) const {
  Ticket last{store_.list(conversation_, 1, store::Detail::none).at(0).number};
  for (const store::RunRecord& other : others)
    last = std::max(last, ticketOf(other).value_or(last));
  return {last[0], last[1] + 1, own_number};
}

/// The one just before it, since that is the last to go.
std::optional<Turn::Rival> Turn::nextAhead() const {
  std::optional<Rival> ahead;
  for (store::RunRecord& run : running()) {
    if (run.id == run_) continue;
    const std::optional<Ticket> ticket = ticketOf(run);
    if (ticket < ticket_ && (!ahead || ticket > ahead->ticket)) ahead = {std::move(run), ticket};
  }
  return ahead;
}

void Turn::awaitChangeOf(const Rival& rival, const Cancellation& cancellation) const {
  std::mutex mutex;
  std::condition_variable_any touched;
  bool has_news = false;
  const store::Watch watch = store_.watch(rival.run.id, [&] {
    const std::scoped_lock lock(mutex);
    has_news = true;
    touched.notify_one();
  });

  for (;;) {
    const auto now =
        store_.list({.id = rival.run.id, .status = store::Status::running}, 1, store::Detail::none);
    if (now.empty() || now.front().epoch != rival.run.epoch) return;
    if (!rival.ticket && ticketOf(rival.run)) return;

    std::unique_lock lock(mutex);
    cancellation.within(time_between_looks).wait(touched, lock, [&] { return has_news; });
    has_news = false;
    cancellation.check();
  }
}

}  // namespace mortise::run
