#include "model/protocol/drafts.hpp"

#include <algorithm>

#include "model/protocol/text_calls.hpp"

namespace mortise::model {
namespace {

/// Text that is held back for longer is a call, and need not be looked at again and again.
constexpr std::size_t max_held_bytes = 512;

}  // namespace

void Drafts::update(std::string_view text) {
  if (text.size() <= sent_.size()) return;
  const std::string_view unsent = text.substr(sent_.size());
  if (source_ == Source::plain) send(unsent);
  if (source_ == Source::prose) sendProse(unsent);
}

void Drafts::finish(std::string_view text) {
  if (receiver_ && text.starts_with(sent_)) send(text.substr(sent_.size()));
}

void Drafts::sendProse(std::string_view unsent) {
  // One letter stands for what was sent: some calls count only at the very start of a text.
  const std::string before = sent_.empty() ? "" : "x";
  const std::size_t length = proseLength(before + std::string(unsent));
  std::string_view prose = unsent.substr(0, length - std::min(length, before.size()));
  prose = prose.substr(0, prose.find_last_not_of(" \t\r\n") + 1);
  send(prose);
  if (unsent.size() - prose.size() > max_held_bytes) source_ = Source::whole_only;
}

void Drafts::send(std::string_view more) {
  if (more.empty()) return;
  sent_ += more;
  receiver_(more);
}

}  // namespace mortise::model
