#include "model/transcript/transcript.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include <mortise/text.hpp>

#include "types/validate/repair.hpp"

namespace mortise::model {
namespace {

constexpr std::size_t max_name_bytes = 64;

/// Some servers put dots and colons in their ids, and need them back.
bool isWellFormedId(std::string_view id) {
  return !id.empty() && id.size() <= max_name_bytes &&
         std::ranges::all_of(id, [](char c) { return c > ' ' && c <= '~'; });
}

std::size_t hashOfId(std::string_view id) {
  return std::hash<std::string_view>()(id);
}

std::string acceptedName(std::string_view name) {
  name = withoutNamespace(name);
  std::string accepted(name.empty() ? "unnamed" : name.substr(0, max_name_bytes));
  std::ranges::replace_if(accepted, std::not_fn(isNameCharacter), '_');
  return accepted;
}

/// The arguments as they are if they are a JSON object, or as the gate would read them, or none.
std::string acceptedArguments(const std::string& arguments) {
  if (const auto exact = tryParseJson(arguments); exact && exact->is_object()) return arguments;
  static const types::Type any_object{.kinds = {types::Kind::object}};
  const types::Reading reading = types::readValue(any_object, arguments, types::Repair::on);
  return reading.value.is_object() ? writeJson(reading.value) : "{}";
}

}  // namespace

Transcript::Transcript(std::string instructions)
    : instructions_(std::make_shared<const std::string>(std::move(instructions))) {}

void Transcript::addTask(std::string text) {
  addUser(std::move(text));
  task_ = steps_.size() - 1;
}

void Transcript::addUser(std::string text) {
  changeOpenStep().user.add(std::move(text));
}

void Transcript::addAssistant(std::string text) {
  beginStep({.text = std::move(text)});
}

void Transcript::addUser(const Content& content) {
  if (!content.empty()) changeOpenStep().user.add(content);
}

void Transcript::noteHandle(bool is_cut) {
  has_handles_ = true;
  has_cuts_ |= is_cut;
}

void Transcript::add(const Reply& reply) {
  if (reply.adjustments.trim) setTrim(*reply.adjustments.trim);
  beginStep({.text = reply.text, .calls = reply.calls, .provider = reply.provider});
}

void Transcript::setTrim(Trim trim) {
  const std::size_t latest = steps_.size() - 1;
  trim.first = std::min(trim.first, task_);
  trim.resumed = std::min(trim.resumed, latest);
  trim.shortened = std::min(trim.shortened, latest);
  trim.stale = std::min(trim.stale, latest + 1);
  release(trim_.first, trim.first);
  release(std::max(trim_.resumed, task_ + 1), trim.resumed);
  trim_ = std::move(trim);
}

void Transcript::release(std::size_t from, std::size_t to) {
  for (std::size_t index = from; index < to; ++index) {
    const Step& whole = *steps_[index];
    Step rest{.calls = whole.calls, .deeds = whole.deeds};
    for (const ToolResult& result : whole.results) {
      rest.results.push_back({.failed = result.failed, .handle = result.handle});
    }
    steps_[index] = std::make_shared<Step>(std::move(rest));
  }
}

bool Transcript::showsHandles(const Trim& trim) const {
  const bool trims =
      trim.shortened > 0 || trim.squeezed > 0 || trim.first > 0 || trim.resumed > task_ + 1;
  return has_cuts_ || (has_handles_ && trims);
}

void Transcript::addResult(const ToolCall& call, ToolResult result) {
  if (result.handle != 0) noteHandle(result.size != 0);
  Step& step = changeOpenStep();
  const auto waiting = open_ids_.begin() + std::ssize(step.results);
  const auto found = std::find(waiting, open_ids_.end(), call.id);
  if (found == open_ids_.end()) {
    step.user.add(labelResult(call.name, result.content.text()));
    return;
  }
  step.results.resize(static_cast<std::size_t>(found - open_ids_.begin()), missingResult());
  step.results.push_back(std::move(result));
}

void Transcript::assignIds(std::span<ToolCall> calls) const {
  for (std::size_t index = 0; index < calls.size(); ++index) {
    const auto is_free = [&](const std::string& id) {
      return std::ranges::find(id_hashes_, hashOfId(id)) == id_hashes_.end() &&
             std::ranges::count(calls.first(index), id, &ToolCall::id) == 0;
    };
    std::string& id = calls[index].id;
    // The new id depends on the transcript alone, so a resumed run makes the same one.
    for (std::size_t seed = id_hashes_.size() + index; !isWellFormedId(id) || !is_free(id);
         ++seed) {
      id = plainId(std::to_string(seed));
    }
  }
}

Step& Transcript::changeOpenStep() {
  std::shared_ptr<Step>& open = steps_.back();
  // Copy on write: a fork or the StepCache may share the step.
  if (open.use_count() > 1) open = std::make_shared<Step>(*open);
  return *open;
}

void Transcript::beginStep(Step step) {
  if (mortise::trim(step.text).empty()) step.text.clear();
  if (!step.hasReply()) return;  // servers refuse an empty message

  open_ids_.clear();
  for (const ToolCall& call : step.calls) open_ids_.push_back(call.id);
  assignIds(step.calls);
  for (ToolCall& call : step.calls) {
    id_hashes_.push_back(hashOfId(call.id));
    call.name = acceptedName(call.name);
    call.arguments = acceptedArguments(call.arguments);
  }
  steps_.push_back(std::make_shared<Step>(std::move(step)));
}

}  // namespace mortise::model
