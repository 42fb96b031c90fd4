// Taking a message for a run. run/context/inbox.hpp has the other end.

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include <mortise/text.hpp>

#include "run/policy/review.hpp"
#include "run/supervisor/supervisor.hpp"

namespace mortise::run {
namespace {

constexpr std::size_t max_message_bytes = 64 * kibibyte;
constexpr std::size_t max_messages = 1000;

}  // namespace

store::Status Supervisor::post(const std::string& id, std::string_view text) {
  store::RunRecord record = find(id);
  checkNotEnded(reportOf(record));
  Request request = requestOf(record);
  if (!request.tool.empty()) {
    throw Error(ErrorKind::conflict, "run {} is one call, so no model would read a message", id);
  }
  if (!store_->posts(id, max_messages - 1).empty()) {
    throw Error(ErrorKind::conflict,
                "a run takes at most {} messages; cancel it, and start another", max_messages);
  }
  const agent::AgentPtr agent = agents_.restore(record.manifest, agent::Keys::optional);
  // A message cannot be trimmed, so it gets at most about a quarter of the window.
  const auto window = agent->manifest().model.context_tokens;
  const std::size_t most =
      std::min(max_message_bytes, window ? static_cast<std::size_t>(*window) : SIZE_MAX);
  if (trim(text).empty() || text.size() > most) {
    throw Error(ErrorKind::usage,
                "a message needs a text, of at most {}; attach a longer one to a new turn",
                formatSize(most));
  }
  request.input = mendUtf8(text);
  request.history.clear();
  request.attachments.clear();
  request = reviewed(agent, std::move(request));
  if (const auto refusal = refusalIn(request.verdicts)) {
    throw Error(ErrorKind::policy, "the message was not taken, since {}", *refusal);
  }
  while (!store_->post(record, request.input)) {
    record = find(id);
    checkNotEnded(reportOf(record));
  }
  return record.status;
}

bool Supervisor::hasNewMessage(const std::string& id) const {
  const std::size_t posts = store_->posts(id, 0).size();
  return posts > 0 && posts > journal::readRecords(*store_, id, {journal::Message::effect}).size();
}

}  // namespace mortise::run
