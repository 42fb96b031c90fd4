#include "run/stored_forms.hpp"

#include <algorithm>

#include <mortise/text.hpp>

#include "run/record_json.hpp"

namespace mortise::run {
namespace {

constexpr std::size_t brief_text_bytes = 2000;

/// Below this, a second copy would cost more than it saves.
constexpr std::size_t worth_a_brief_form = 4 * kibibyte;

std::vector<store::Wait> waitsOf(const Report& report) {
  std::vector<store::Wait> waits;
  for (const Pending& pending : report.pending) {
    const std::string kind(nameOf(pending.kind));
    const auto known = std::ranges::find(waits, kind, &store::Wait::kind);
    store::Wait& wait = known != waits.end() ? *known : waits.emplace_back(store::Wait{kind});
    ++wait.calls;
    if (pending.expires.empty()) continue;
    wait.expires = std::min(wait.expires.value_or(store::Time::max()), timeOfIso(pending.expires));
  }
  return waits;
}

/// It has no words of a user or a model, so that a receiver needs a token to learn any.
std::string webhookBody(const Report& report, const Request& request, const std::string& agent) {
  JsonArray waiting;
  for (const Pending& pending : report.pending) {
    waiting.push_back(
        JsonObject{{"id", pending.id}, {"kind", nameOf(pending.kind)}, {"tool", pending.tool}});
  }
  const JsonObject data{{"run", report.run},
                        {"agent", agent},
                        {"scope", request.scope},
                        {"status", nameOf(report.status)},
                        {"pending", waiting}};
  return writeJson(
      JsonObject{{"type", report.status == store::Status::paused ? "run.paused" : "run.ended"},
                 {"timestamp", isoTime(store::now())},
                 {"data", data}});
}

}  // namespace

std::string briefOf(std::string_view text) {
  return shorten(text, brief_text_bytes);
}

store::NewRun newRunFor(const Request& request, const std::string& agent, std::string snapshot,
                        std::vector<store::Blob> blobs) {
  store::NewRun run{request.id,          request.scope,      agent, request.storedConversation(),
                    std::move(snapshot), encodeText(request)};
  run.blobs = std::move(blobs);
  if (run.start.size() <= worth_a_brief_form) return run;
  Request brief = request;
  brief.input = briefOf(request.input);
  brief.history.clear();
  run.brief_start = encodeText(brief);
  return run;
}

void release(store::Claim& claim, const Report& report, const Request& request,
             const std::string& agent, std::optional<std::size_t> posts) {
  store::Parting parting{.waits = waitsOf(report), .posts = posts};
  // The calls that wait stay whole, since people decide them from a list.
  if (report.answer && report.answer->size() > worth_a_brief_form) {
    Report brief = report;
    brief.answer = briefOf(*report.answer);
    parting.brief_outcome = encodeText(brief);
  }
  if (request.notifies && report.status != store::Status::interrupted) {
    parting.message = webhookBody(report, request, agent);
  }
  claim.release(report.status, encodeText(report), parting);
}

std::optional<store::RunRecord> inWhole(store::Store& store, const store::RunRecord& brief) {
  std::vector<store::RunRecord> found = store.list({.id = brief.id}, 1);
  if (found.empty() || found.front().number != brief.number) return std::nullopt;
  return std::move(found.front());
}

}  // namespace mortise::run
