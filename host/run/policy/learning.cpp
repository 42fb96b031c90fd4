#include "run/policy/learning.hpp"

#include <algorithm>

#include <mortise/language.hpp>

#include "agent/tool_policy.hpp"
#include "run/grounding/urls.hpp"

namespace mortise::run {
namespace {

/// Such as "31338 - 1". A date looks like one, but tools are given those all the time.
bool isArithmetic(std::string_view text) {
  const bool is_date = text.size() == 10 && text[4] == '-' && text[7] == '-';
  return !is_date && text.find_first_not_of("0123456789 .-/%") == std::string_view::npos &&
         text.find_first_of("-/%") != std::string_view::npos;
}

/// Whether any text in `value` is a query or a sum. With one of those, a hijacked model can have
/// even a trusted tool spell out whatever it likes.
bool holdsExpression(const Json& value) {
  if (value.is_array()) return std::ranges::any_of(value.get_array(), holdsExpression);
  if (value.is_object()) {
    return std::ranges::any_of(value.get_object(),
                               [](const auto& member) { return holdsExpression(member.value()); });
  }
  if (!value.is_string()) return false;
  const std::string_view text = value.get_string();
  return text.find_first_of("(){}[]|+*=^$\\") != std::string_view::npos || isArithmetic(text) ||
         std::ranges::count(words(text), "select") > 0;
}

Origin originOf(const CallState& call, const agent::Tool* tool, bool untrusted, bool exposed) {
  // An agent's answer is a model's words. What its own tools found has been added already.
  if (call.routine || (tool && tool->agent)) return Origin::hearsay;
  if (untrusted) return Origin::untrusted;
  // An error may quote an argument in a new spelling, and a cut may end one where the model likes.
  const bool may_be_steered =
      exposed && (call.result.failed || call.result.cut || holdsExpression(call.arguments));
  return may_be_steered ? Origin::hearsay : Origin::result;
}

/// What `readResult` gives is no firmer than its source, and a hijacked model can choose its ends.
bool isDoubtfulExcerpt(Run& run, const CallState& call, bool exposed) {
  if (call.tool != agent::readerTool().name()) return false;
  const auto source = run.handles().find(textField(call.arguments, "id"), call.agent);
  return exposed || !source || source->is_hearsay;
}

/// A URL that passed the gate's own check, or a person's, has nothing more to give away. So the
/// next part of that page needs no approval.
void addVisitedUrls(const CallState& call, const agent::Tool& tool, Grounds& grounds) {
  const bool was_checked = tool.effect == manifest::Effect::read && !tool.isTrusted() &&
                           !tool.agent && !tool.unless &&
                           tool.statedApproval(nullptr) != manifest::Approval::allow;
  if (!was_checked || !call.arguments.is_object()) return;
  for (const std::string& url : urlsIn(*tool.parameters, call.arguments.get_object())) {
    grounds.add(Origin::untrusted, url);
  }
}

bool isStillTrusted(const Run& run, const agent::Tool& search) {
  return search.isTrusted() &&
         (!run.edited() || agent::underPolicyOf(*run.edited(), search).isTrusted());
}

void learnFromTurn(Run& run, const Bindings& bindings, const ConversationTurn& turn,
                   Exposure& exposure) {
  addSources(exposure, turn.report.exposed_by);
  run.grounds().add(Origin::user, turn.input);
  for (const std::string& message : turn.messages) run.grounds().add(Origin::user, message);
  learnFromAttachments(run, turn.attached);
  for (const auto& [key, call] : turn.calls) {
    const Bindings* caller = bindings.find(call.agent);
    const agent::Tool* tool = caller ? caller->agent()->allTools().find(call.tool) : nullptr;
    const bool exposed = !exposure.empty() || !call.agent.empty();
    const std::vector<std::string> sources =
        learnFromCall(run, {turn.report.run, key, call}, tool, exposed);
    // The marked results of an inner agent count only through the result of that agent.
    if (call.agent.empty() || call.result.exposed_by.empty()) addSources(exposure, sources);
  }
  run.grounds().add(Origin::offer, turn.report.answer.value_or(""));
}

}  // namespace

Exposure learnFromStart(Run& run, const Bindings& bindings, const Conversation& turns) {
  const Request& request = run.handle()->request();
  Grounds& grounds = run.grounds();
  grounds.add(Origin::setup, bindings.instructions());
  for (const auto& value : request.context) grounds.add(Origin::setup, toText(value.value()));
  Exposure exposure;
  addSources(exposure, request.exposed_by);
  for (const Attachment& file : request.attachments) exposure.insert(file.source());
  for (const auto& turn : turns) learnFromTurn(run, bindings, *turn, exposure);
  grounds.add(Origin::user, request.input);
  return exposure;
}

std::vector<std::string> learnFromCall(Run& run, const CallInRun& made, const agent::Tool* tool,
                                       bool exposed, const agent::Tool* tool_today) {
  const CallState& call = made.state;
  const journal::Result& result = call.result;
  std::vector<std::string> sources = sourcesOf(result, tool);
  if (sources.empty()) sources = sourcesOf(result, tool_today);
  if (!result.ran) return sources;
  run.prerequisites().add(tool, result);
  Origin origin = originOf(call, tool, !sources.empty(), exposed);
  if (origin == Origin::result && isDoubtfulExcerpt(run, call, exposed)) origin = Origin::hearsay;
  if (result.handle != 0) {
    run.handles().add(result.handle, {.run = made.run,
                                      .blob = result.cut ? model::handleName(result.handle) : "",
                                      .key = made.key,
                                      .agent = call.agent,
                                      .exposed_by = sources,
                                      .is_hearsay = origin == Origin::hearsay});
  }
  Grounds& grounds = run.grounds();
  if (call.tool == agent::questionTool().name()) {
    grounds.add(Origin::offer, textField(call.arguments, "question"));
    grounds.add(Origin::user, result.text);
    return sources;
  }
  const std::string whole = result.cut && result.value ? toText(*result.value) : "";
  grounds.add(origin, whole.empty() ? result.text : whole,
              {.arguments = writeJson(call.arguments),
               .may_be_chance = !call.routine && !(tool && tool->agent) && !result.failed});
  if (tool) addVisitedUrls(call, *tool, grounds);
  return sources;
}

void learnFromAttachments(Run& run, const ShownAttachments& attached) {
  run.grounds().add(Origin::untrusted, attached.content.text());
  for (const auto& [handle, text] : attached.texts) run.handles().add(handle, text);
}

std::vector<std::string> learnFromSearch(Run& run, const journal::Retrieval& found,
                                         std::span<const agent::Source* const> sources,
                                         bool exposed) {
  Exposure exposure;
  addSources(exposure, found.exposed_by);
  const Echo echo{.arguments = exposed ? found.query.value_or("") : "", .may_be_chance = true};
  for (const journal::Hit& hit : found.hits) {
    const auto source = std::ranges::find(sources, hit.source, &agent::Source::name);
    const bool trusted = source != sources.end() && isStillTrusted(run, *(*source)->search);
    if (!trusted && found.exposed_by.empty()) exposure.insert(hit.source);  // as in sourcesOf
    run.grounds().add(trusted ? Origin::result : Origin::untrusted, hit.text, echo);
    run.grounds().add(Origin::untrusted, hit.url, echo);
  }
  return listSources(exposure);
}

}  // namespace mortise::run
