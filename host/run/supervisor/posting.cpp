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
  if (trim(text).empty() || text.size() > max_message_bytes) {
    throw Error(ErrorKind::usage, "a message needs a text, of at most {}",
                formatSize(max_message_bytes));
  }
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
  request.input = mendUtf8(text);
  request.history.clear();
  request.attachments.clear();
  request = reviewed(agents_.restore(record.manifest, agent::Keys::optional), std::move(request));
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
