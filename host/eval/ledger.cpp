#include "eval/ledger.hpp"

#include <mortise/detail/fingerprint.hpp>

namespace mortise::eval {
namespace {

store::NoteSpace bookmarks() {
  return {.scope = "", .owner = "mortise eval"};
}

}  // namespace

run::Report Ledger::runOnce(const agent::AgentPtr& agent, run::Request request,
                            std::string_view purpose, const std::stop_token& interrupt) const {
  const JsonArray asked{id_, purpose, request.scope, request.input, request.context};
  request.id = digestOf(writeJson(asked));
  const std::optional<store::RunRecord> earlier = store().find(request.id);

  const run::Controls controls{.interrupt = interrupt};
  run::Report report =
      earlier ? run::reportOf(*earlier) : supervisor_.start(agent, request, controls);
  if (earlier && !report.ended()) report = supervisor_.resume(report.run, std::nullopt, controls);
  // A paused run is cancelled, or someone might approve its call, taking it for real work.
  if (report.status == store::Status::paused) return supervisor_.cancel(report.run);
  if (report.ended()) return report;

  const auto& [kind, message] = report.error.value();
  if (kind == ErrorKind::interrupted) throw Error(kind, "the evaluation was interrupted");
  throw Error(kind, "{}\nTo count this run as wrong: mortise cancel {}", message, report.run);
}

Bookmark::Bookmark(store::Store& store, std::string_view description)
    : store_(store), key_(digestOf(description)) {}

std::string Bookmark::id() const {
  const auto note = store_.note(bookmarks(), key_);
  return note ? toText(parseJson(note->value)) : "";
}

void Bookmark::set(const std::string& id) const {
  store_.setNote(bookmarks(), key_, writeJson(Json(id)));
}

void Bookmark::remove() const {
  store_.setNote(bookmarks(), key_, std::nullopt);
}

std::string digestOf(std::string_view text) {
  constexpr std::string_view alphabet = "0123456789abcdefghjkmnpqrstvwxyz";
  std::string digest(12, '0');
  for (std::uint64_t hash = detail::Fingerprint().add(text).value(); char& letter : digest) {
    letter = alphabet[hash % alphabet.size()];
    hash /= alphabet.size();
  }
  return digest;
}

}  // namespace mortise::eval
