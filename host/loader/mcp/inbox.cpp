#include "loader/mcp/inbox.hpp"

#include <algorithm>
#include <random>

#include "loader/mcp/protocol.hpp"

namespace mortise::loader::mcp {

/// A call that a paused run makes again must have a new id, even if that is on a new connection.
Inbox::Inbox(ChangeCount tools_changed)
    : tools_changed_(std::move(tools_changed)), last_id_(std::random_device()() % 1'000'000'000) {}

Inbox::Ticket::Ticket(Inbox& inbox, bool of_call) : inbox_(inbox) {
  const std::scoped_lock lock(inbox_.mutex_);
  // Checked under the lock, so a request cannot slip past a `close` that is followed by `failAll`.
  if (inbox_.closed_) throw McpClientError(Status::transient, "the server has gone");
  id_ = ++inbox_.last_id_;
  inbox_.slots_[id_].of_call = of_call;
}

Inbox::Ticket::~Ticket() {
  const std::scoped_lock lock(inbox_.mutex_);
  inbox_.slots_.erase(id_);
}

std::optional<Json> Inbox::next(std::int64_t id, const Cancellation& cancellation) {
  std::unique_lock lock(mutex_);
  Slot& slot = slots_.at(id);
  if (!cancellation.wait(changed_, lock, [&] { return !slot.messages.empty() || slot.fault; })) {
    return std::nullopt;
  }
  if (slot.messages.empty()) throw McpClientError(*slot.fault);
  Json message = std::move(slot.messages.front());
  slot.messages.pop_front();
  return message;
}

std::optional<Json> Inbox::receive(Json message, std::optional<std::int64_t> within) {
  const std::string_view method = textField(message, "method");
  if (method.empty()) {
    const auto id = integerField(message, "id");
    deliver(id, std::move(message), false);
  } else if (const Json* id = findField(message, "id")) {
    if (method == "ping") return resultMessage(*id, {});
    if (method != "elicitation/create")
      return errorMessage(*id, code::unknown_method, "this client only calls tools");
    const auto call = callThatAsks(within);
    if (!call) return resultMessage(*id, {{"action", "cancel"}});
    deliver(call, std::move(message), false);
  } else if (method == "notifications/progress") {
    const auto token = integerField(field(message, "params"), "progressToken");
    deliver(token, std::move(message), true);
  } else if (method == "notifications/tools/list_changed") {
    markToolsChanged();
  }
  return std::nullopt;
}

/// Over stdio a form does not say whose it is. A guess could put it to the wrong person, so it is
/// taken only while a single call is under way.
std::optional<std::int64_t> Inbox::callThatAsks(std::optional<std::int64_t> within) {
  const std::scoped_lock lock(mutex_);
  if (!within && std::ranges::any_of(abandoned_,
                                     [](const auto& call) { return Clock::now() < call.second; })) {
    return std::nullopt;
  }
  const auto may_ask = [&](const auto& slot) {
    return slot.second.of_call && slot.first == within.value_or(slot.first);
  };
  if (std::ranges::count_if(slots_, may_ask) != 1) return std::nullopt;
  return std::ranges::find_if(slots_, may_ask)->first;
}

/// Drops a message that no request is waiting for, and a `droppable` one if too many are unread.
void Inbox::deliver(std::optional<std::int64_t> id, Json message, bool droppable) {
  constexpr std::size_t max_unread = 100;
  const std::scoped_lock lock(mutex_);
  if (!findField(message, "method")) abandoned_.erase(id.value_or(0));
  const auto slot = slots_.find(id.value_or(0));
  if (slot == slots_.end()) return;
  std::deque<Json>& messages = slot->second.messages;
  if (droppable && messages.size() >= max_unread) return;
  messages.push_back(std::move(message));
  changed_.notify_all();
}

void Inbox::abandon(std::int64_t id) {
  // A server need not answer a call that was cancelled, so the wait for that has an end.
  constexpr std::chrono::minutes time_to_stop{1};
  const std::scoped_lock lock(mutex_);
  std::erase_if(abandoned_, [](const auto& call) { return call.second < Clock::now(); });
  abandoned_[id] = Clock::now() + time_to_stop;
}

void Inbox::fail(std::int64_t id, const McpClientError& fault) {
  const std::scoped_lock lock(mutex_);
  if (const auto slot = slots_.find(id); slot != slots_.end()) slot->second.fault = fault;
  changed_.notify_all();
}

void Inbox::failAll(const McpClientError& fault) {
  const std::scoped_lock lock(mutex_);
  for (auto& [id, slot] : slots_) slot.fault = fault;
  changed_.notify_all();
}

}  // namespace mortise::loader::mcp
