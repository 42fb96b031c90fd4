#include <algorithm>
#include <charconv>

#include <mortise/describe.hpp>
#include <mortise/graph.hpp>

#include "graph_references.hpp"

namespace mortise {
namespace {

using StepStatus = StepResult::Status;

/// What the references of one step may add to it.
constexpr std::size_t max_substituted_bytes = std::size_t{16} << 20;

/// How many items of a step with `each` are under way at once.
constexpr std::size_t items_at_once = 20;

void countSubstituted(std::string_view text, std::size_t& bytes) {
  bytes += text.size();
  if (bytes > max_substituted_bytes) throw ToolError("its references come to more than 16MiB");
}

const Json* findPart(const Json& whole, std::string_view key) {
  if (whole.is_object()) return whole.get_object().if_contains(key);
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), index);
  const bool is_index = error == std::errc() && end == key.data() + key.size();
  return is_index && whole.is_array() ? whole.get_array().if_contains(index) : nullptr;
}

/// A model or a person gives text, so "3" fits `integer` and "Yes" fits `"yes"`.
bool meetsCondition(const Run& run, const Json& type, const Json& value) {
  if (run.validate(type, value).valid) return true;
  if (!value.is_string()) return false;
  const std::string_view text = trim(value.get_string());
  return run.validateText(type, text).valid || run.validateText(type, writeJson(Json(text))).valid;
}

std::string truncated(std::string_view text, std::size_t bytes) {
  return std::string(cutUtf8(text, bytes)) + "\n[truncated: it had " + std::to_string(text.size()) +
         " bytes]";
}

StepResult failedStep(const GraphStep& step, std::string_view reason) {
  return {step, StepStatus::failed, Json(reason)};
}

StepResult valueOfCall(const GraphStep& step, const CallResult& result) {
  if (result.failed) return failedStep(step, result.text);
  if (result.cut && !result.has_value) {
    return failedStep(step, step.tool + " ran, but only the start of its result was kept");
  }
  return {.step = step,
          .value = result.has_value ? result.value : Json(result.text),
          .shown = result.cut ? result.text : ""};
}

StepResult stepResult(const GraphStep& step, const CallResult& call) {
  StepResult result = valueOfCall(step, call);
  result.from_model = call.from_model;
  return result;
}

StepResult stepResult(const GraphStep& step, const Retrieval& found) {
  if (found.hits.empty() && !found.failures.empty()) {
    return failedStep(step, join(found.failures, "; "));
  }
  return {.step = step, .value = Json(describeHits(found.hits))};
}

StepResult stepResult(const GraphStep& step, const std::string& answer) {
  return {.step = step, .value = Json(answer)};
}

StepResult stepResult(const GraphStep& step, const SubRunResult& result) {
  return {
      .step = step, .value = Json(result.answer.text), .unconfirmed = result.answer.unconfirmed};
}

std::string describeResult(const StepResult& result) {
  const GraphStep& step = result.step;
  const std::string what = step.task.empty() ? step.tool + step.retrieve + step.ask : step.task;
  return "Step " + step.id + " (" + shorten(what, 300) +
         (result.status == StepStatus::failed ? ") failed:\n" : ") gave:\n") +
         (result.shown.empty() ? toText(result.value) : result.shown);
}

/// The ids of the results that a step is given.
std::set<std::string> sourcesOf(const GraphStep& step) {
  std::set<std::string> ids;
  if (step.tool.empty()) ids.insert(step.needs.begin(), step.needs.end());
  std::set<std::string, std::less<>> references;
  detail::addReferences(JsonArray{step.task, step.arguments, step.retrieve, step.ask}, references);
  for (const std::string& reference : references) ids.emplace(detail::idIn(reference));
  if (const auto list = detail::loneReference(step.each)) {
    ids.erase(std::string(detail::item_reference));
    ids.emplace(detail::idIn(*list));
  }
  return ids;
}

/// Of an agent with many tools, the summaries are only a selection.
bool hasTool(const Run& run, const std::string& name) {
  try {
    run.toolDetails(name);
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace

/// The steps behind each of the batches, in the same order.
struct Graph::Wave {
  Batches batches;
  std::vector<const GraphStep*> calls, searches, questions, sub_runs;
};

std::vector<Finding> Graph::check(const std::vector<GraphStep>& steps) const {
  std::vector<std::string> tools;
  for (ToolSummary& tool : run_.toolSummaries()) tools.push_back(std::move(tool.name));
  for (const GraphStep& step : steps) {
    const bool listed = step.tool.empty() || std::ranges::count(tools, step.tool) > 0;
    if (!listed && hasTool(run_, step.tool)) tools.push_back(step.tool);
  }
  std::vector<std::string> done;
  for (const auto& [id, position] : latest_) {
    if (results_[position].status != StepStatus::failed) done.push_back(id);
  }
  std::vector<Finding> faults = checkGraph(run_, steps, tools, done);
  return faults.empty() ? staleSteps(steps) : faults;
}

/// A step that counts as done must not rest on a result that is replaced. To skip it would pass an
/// old value on, and to do it again unasked might repeat a write.
std::vector<Finding> Graph::staleSteps(const std::vector<GraphStep>& steps) const {
  std::set<std::string_view> redone;
  for (const GraphStep& step : steps) {
    if (!isDone(step)) redone.insert(step.id);
  }
  std::vector<Finding> faults;
  for (std::size_t at = 0; at < steps.size(); ++at) {
    const GraphStep& step = steps[at];
    if (redone.contains(step.id)) continue;
    const StepResult* own = find(step.id);
    const std::set<std::string> had = sourcesOf(own->step);
    const auto replaced = [&](const std::string& id) {
      if (!had.contains(id)) return true;
      const StepResult* used = find(id);
      return used && used->status == StepStatus::done && (redone.contains(id) || used > own);
    };
    const std::set<std::string> sources = sourcesOf(step);
    const auto source = std::ranges::find_if(sources, replaced);
    if (source == sources.end()) continue;
    faults.push_back({"step \"" + shorten(step.id, 80) +
                          "\" was done without the new result of \"" + shorten(*source, 80) +
                          "\"; to do it again, give it a new id",
                      {at, "id"}});
  }
  return faults;
}

bool Graph::run(const std::vector<GraphStep>& steps) {
  std::set<std::string_view> open;
  std::set<const GraphStep*> done;
  for (const GraphStep& step : steps) {
    open.insert(step.id);
    if (isDone(step)) done.insert(&step);
  }
  const auto is_open = [&](const std::string& id) { return open.contains(id); };
  const auto earlier = std::ssize(results_);
  while (!open.empty()) {
    std::vector<const GraphStep*> ready;
    for (const GraphStep& step : steps) {
      if (is_open(step.id) && std::ranges::none_of(step.needs, is_open)) ready.push_back(&step);
    }
    if (ready.empty()) throw ToolError("the steps form a cycle; check a graph before running it");
    // A done step takes no wave, but those after it still wait for all that it needs.
    const auto is_done = [&](const GraphStep* step) { return done.contains(step); };
    if (const auto passed = std::ranges::find_if(ready, is_done); passed != ready.end()) {
      open.erase((*passed)->id);
      continue;
    }
    for (const GraphStep* step : ready) open.erase(step->id);
    runWave(ready);
    if (std::ranges::count(results_.begin() + earlier, results_.end(), StepStatus::failed,
                           &StepResult::status) > 0) {
      return false;
    }
  }
  return true;
}

const StepResult* Graph::find(std::string_view id) const {
  const auto found = latest_.find(id);
  return found == latest_.end() ? nullptr : &results_[found->second];
}

std::string Graph::describe() const {
  std::vector<std::string> paragraphs;
  for (const StepResult& result : results_) {
    if (result.status != StepStatus::skipped) paragraphs.push_back(describeResult(result));
  }
  return join(paragraphs, "\n\n");
}

bool Graph::isDone(const GraphStep& step) const {
  const StepResult* result = find(step.id);
  if (!result || result->status != StepStatus::done) return false;
  const GraphStep& was = result->step;
  if (was.each != step.each) return false;
  if (!step.tool.empty()) return was.tool == step.tool && sameJson(was.arguments, step.arguments);
  return was.task == step.task && was.retrieve == step.retrieve && was.ask == step.ask;
}

bool Graph::takesModelsWords(const GraphStep& step) const {
  return std::ranges::any_of(sourcesOf(step), [&](const std::string& id) {
    const StepResult* source = find(id);
    return source && source->from_model;
  });
}

bool Graph::applies(const GraphStep& step) const {
  const auto skipped = [&](std::string_view id) {
    const StepResult* result = find(id);
    return result && result->status == StepStatus::skipped;
  };
  if (!step.needs.empty() && std::ranges::all_of(step.needs, skipped)) return false;
  return std::ranges::all_of(step.when, [&](const auto& condition) {
    const std::optional<Json> value = valueOf(condition.key());
    return value && !skipped(detail::idIn(condition.key())) &&
           meetsCondition(run_, condition.value(), *value);
  });
}

void Graph::prepare(const GraphStep& step, Wave& wave, const Json* item) const {
  Filling filling{item};
  if (!step.tool.empty()) {
    wave.batches.calls.push_back(
        {.name = step.tool,
         .arguments = substituted(step.arguments, filling),
         .by_operator = author_ == Author::manifest && !takesModelsWords(step)});
    wave.calls.push_back(&step);
  } else if (!step.retrieve.empty()) {
    wave.batches.searches.push_back({.query = expanded(step.retrieve, filling)});
    wave.searches.push_back(&step);
  } else if (!step.ask.empty()) {
    wave.batches.questions.push_back(expanded(step.ask, filling));
    wave.questions.push_back(&step);
  } else {
    wave.batches.sub_runs.push_back(
        briefing_(step, expanded(step.task, filling, Reader::model), describeNeeds(step)));
    wave.sub_runs.push_back(&step);
  }
}

std::vector<StepResult> Graph::perform(const Wave& wave) const {
  std::vector<StepResult> results;
  const auto take = [&](const std::vector<const GraphStep*>& behind, const auto& outcomes) {
    for (std::size_t index = 0; index < behind.size(); ++index) {
      const GraphStep& step = *behind[index];
      const auto& outcome = outcomes[index];
      results.push_back(outcome ? stepResult(step, *outcome) : failedStep(step, outcome.error()));
    }
  };
  const BatchOutcomes outcomes = run_.together(wave.batches);
  take(wave.calls, outcomes.calls);
  take(wave.searches, outcomes.searches);
  take(wave.questions, outcomes.questions);
  take(wave.sub_runs, outcomes.sub_runs);
  return results;
}

JsonArray Graph::itemsOf(const GraphStep& step) const {
  const std::string_view reference = detail::loneReference(step.each).value_or("");
  const StepResult* source = find(detail::idIn(reference));
  if (source && source->status == StepStatus::skipped) return {};
  Json list = valueOf(reference).value_or(nullptr);
  if (list.is_string()) list = run_.validateText("unknown[]", list.get_string()).value;
  if (!list.is_array()) throw ToolError("`each` needs a list, and " + step.each + " is none");
  if (list.get_array().size() > max_each_items) {
    throw ToolError(step.each + " has more than " + std::to_string(max_each_items) + " items");
  }
  return std::move(list.get_array());
}

/// Once an item has failed, only those that were under way with it are finished.
StepResult Graph::runForEach(const GraphStep& step) const {
  const JsonArray items = itemsOf(step);
  StepResult whole{.step = step, .value = JsonArray()};
  JsonArray& values = whole.value.get_array();
  std::map<std::size_t, std::string> cut;  // what a model is shown of items that are too long
  while (values.size() < items.size()) {
    const std::size_t end = std::min(values.size() + items_at_once, items.size());
    Wave wave;
    for (std::size_t index = values.size(); index < end; ++index)
      prepare(step, wave, &items[index]);
    for (StepResult& result : perform(wave)) {
      if (result.status == StepStatus::failed) {
        return failedStep(step, "at item " + std::to_string(values.size() + 1) + " of " +
                                    std::to_string(items.size()) + ", and none after item " +
                                    std::to_string(end) + " was begun: " + toText(result.value));
      }
      if (!result.shown.empty()) cut[values.size()] = std::move(result.shown);
      values.push_back(std::move(result.value));
      whole.unconfirmed |= result.unconfirmed;
      whole.from_model |= result.from_model;
    }
  }
  if (cut.empty()) return whole;
  JsonArray shown;
  for (const Json& value : values) {
    const auto start = cut.find(shown.size());
    shown.push_back(start == cut.end() ? value : Json(start->second));
  }
  whole.shown = writeJson(shown);
  return whole;
}

void Graph::runWave(const std::vector<const GraphStep*>& steps) {
  Wave wave;
  std::vector<const GraphStep*> loops;
  for (const GraphStep* step : steps) {
    try {
      if (!applies(*step)) {
        run_.step("skipped", step->id);
        keep({*step, StepStatus::skipped, Json("")});
      } else if (step->each.empty()) {
        prepare(*step, wave);
      } else {
        loops.push_back(step);
      }
    } catch (const ToolError& error) {
      keep(failedStep(*step, error.what()));
    }
  }
  for (StepResult& result : perform(wave)) keep(std::move(result));
  for (const GraphStep* step : loops) {
    try {
      keep(runForEach(*step));
    } catch (const ToolError& error) {
      keep(failedStep(*step, error.what()));
    }
  }
}

void Graph::keep(StepResult result) {
  const GraphStep& step = result.step;
  const bool is_task = step.tool.empty() && step.retrieve.empty() && step.ask.empty();
  result.from_model |= is_task || (step.ask.empty() && takesModelsWords(step));
  parsed_.erase(result.step.id);
  latest_[result.step.id] = results_.size();
  results_.push_back(std::move(result));
}

std::optional<Json> Graph::valueOf(std::string_view reference, const Json* item) const {
  if (reference == detail::dollar_reference) return Json(reference);
  const std::string_view id = detail::idIn(reference);
  const bool is_item = item && id == detail::item_reference;
  const StepResult* result = is_item ? nullptr : find(id);
  if (!result && !is_item && id != detail::input_reference) return std::nullopt;
  const Json task = result || is_item ? Json() : Json(run_.task());
  const Json* known = is_item ? item : &task;
  const Json* part = result ? &result->value : known;
  const std::vector<std::string_view> keys = split(reference, '.');
  if (keys.size() <= 1 || (result && result->status == StepStatus::skipped)) return *part;

  Json parsed_item;
  if (part->is_string()) {
    Json& parsed = is_item ? parsed_item : parsed_[std::string(id)];
    if (parsed.is_null()) parsed = run_.validateText("unknown", part->get_string()).value;
    part = &parsed;
  }
  for (std::size_t at = 1; part && at < keys.size(); ++at) part = findPart(*part, trim(keys[at]));
  return part ? std::optional<Json>(std::in_place, *part) : std::nullopt;
}

Json Graph::substituted(const Json& value, Filling& filling) const {
  if (value.is_string()) {
    const auto reference = detail::loneReference(value.get_string());
    std::optional<Json> found = reference ? valueOf(*reference, filling.item) : std::nullopt;
    if (!found) return Json(expanded(value.get_string(), filling));
    countSubstituted(toText(*found), filling.bytes);
    return std::move(*found);
  }
  Json result = value;
  if (JsonArray* items = result.if_array()) {
    for (Json& item : *items) item = substituted(item, filling);
  } else if (JsonObject* members = result.if_object()) {
    for (auto& member : *members) member.value() = substituted(member.value(), filling);
  }
  return result;
}

std::string Graph::expanded(std::string_view text, Filling& filling, Reader reader) const {
  return expand(text, [&](std::string_view reference) {
    const std::optional<Json> value = valueOf(reference, filling.item);
    if (!value) throw ToolError("${" + shorten(reference, 80) + "} is no part of that result");
    std::string replacement = toText(*value);
    const StepResult* source = find(detail::idIn(reference));
    if (reader == Reader::model && source && !source->shown.empty() &&
        replacement.size() > source->shown.size()) {
      replacement =
          *value == source->value ? source->shown : truncated(replacement, source->shown.size());
    }
    countSubstituted(replacement, filling.bytes);
    return replacement;
  });
}

std::string Graph::describeNeeds(const GraphStep& step) const {
  std::set<std::string, std::less<>> seen;
  detail::addReferences(Json(step.task), seen);
  if (const auto list = detail::loneReference(step.each)) seen.emplace(detail::idIn(*list));
  std::vector<std::string> paragraphs;
  for (const std::string& id : step.needs) {
    const StepResult* result = find(id);
    if (result && result->status == StepStatus::done && seen.insert(id).second) {
      paragraphs.push_back(describeResult(*result));
    }
  }
  return join(paragraphs, "\n\n");
}

}  // namespace mortise
