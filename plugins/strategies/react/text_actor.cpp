// format = "text": the model acts by writing lines, as in the paper.
#include <algorithm>

#include <mortise/describe.hpp>

#include "actor.hpp"
#include "notation.hpp"
#include "reader.hpp"

namespace {

using mortise::Role;

/// A model that writes only prose after this many reminders of the format means it as its answer.
constexpr int max_reminders = 2;

std::string unquoted(const std::string& argument) {
  const auto json = mortise::tryParseJson(argument);
  return json && json->is_string() ? mortise::toText(*json) : argument;
}

/// The one parameter that a tool needs, if that is a string.
std::optional<std::string> soleString(const mortise::Json& schema) {
  const mortise::JsonObject& properties = mortise::objectField(schema, "properties");
  std::vector<std::string> needed = mortise::textsField(schema, "required");
  if (properties.size() == 1) needed = {std::string(properties.begin()->key())};
  if (needed.size() != 1) return std::nullopt;
  if (mortise::textField(properties.at(needed.front()), "type") != "string") return std::nullopt;
  return needed.front();
}

class TextActor : public Actor {
 public:
  explicit TextActor(const Episode& episode) : episode_(episode), reader_(episode) {}

  Move step() override {
    ParsedReply parsed = nextReply();
    for (int reminders = 0; !parsed.action; ++reminders) {
      if (reminders >= max_reminders && !parsed.thought.empty()) {
        return {.answer = mortise::Answer{.text = parsed.thought, .unconfirmed = true}};
      }
      tell(episode_.prompts.fill("format"));
      parsed = nextReply();
    }
    const Action& action = *parsed.action;
    if (is(action, "Finish", "完成")) return {.answer = mortise::Answer{action.argument}};

    const std::string observation = perform(action, parsed.thought + "\n" + action.argument);
    tell(labelled("Observation", observation));
    ++number_;
    return {.observations = {{action.name, {action.text(), observation}}}};
  }

  void tell(std::string_view advice) override { chat_.append(Role::user, advice); }

  std::string conclude() override {
    tell(episode_.prompts.fill("conclude_text"));
    for (;;) {
      const ParsedReply parsed = nextReply();
      if (!parsed.action) return parsed.thought;
      if (is(*parsed.action, "Finish", "完成")) return parsed.action->argument;
      tell(episode_.prompts.fill("conclude_text"));
    }
  }

 private:
  /// The transcript gets only what was read, in its proper form, which the model then keeps to.
  ParsedReply nextReply() const {
    const mortise::Reply reply = episode_.run.complete(
        chat_, {.model = episode_.options.model, .stop = stopSequences(), .keep = false});
    ParsedReply parsed = parseReply(reply.text);
    std::vector<std::string> lines;
    if (!parsed.thought.empty()) {
      episode_.run.step("thought", parsed.thought);
      lines.push_back(labelled("Thought", parsed.thought));
    }
    if (parsed.action) lines.push_back(labelled("Action", parsed.action->text()));
    chat_.append(Role::assistant, mortise::join(lines, "\n"));
    return parsed;
  }

  std::string perform(const Action& action, const std::string& focus) {
    if (has_sources_ && is(action, "Search", "搜索")) {
      return reader_.search(unquoted(action.argument), focus);
    }
    if (has_sources_ && is(action, "Lookup", "查找"))
      return reader_.lookup(unquoted(action.argument));
    if (episode_.options.ask_user && is(action, "askUser", "询问")) {
      const mortise::Json json = mortise::tryParseJson(action.argument).value_or(nullptr);
      const std::string question(mortise::textField(json, "question"));
      return episode_.askUser(question.empty() ? unquoted(action.argument) : question);
    }
    const mortise::Call call = {.name = action.name,
                                .arguments = mortise::Json(argumentsOf(action))};
    return episode_.observation(episode_.run.call(call), focus);
  }

  /// They go as text, so that the gate reads, repairs and counts them as a model's.
  std::string argumentsOf(const Action& action) const {
    if (action.argument.empty()) return "{}";
    if (action.argument.starts_with('{') || !isTool(action.name)) return action.argument;
    const auto name = soleString(episode_.run.toolDetails(action.name).parameters);
    if (!name) return action.argument;
    return mortise::writeJson(mortise::JsonObject{{*name, unquoted(action.argument)}});
  }

  /// Whether it is one of the format's own actions. A tool named `search` keeps that name.
  bool is(const Action& action, std::string_view name, std::string_view chinese) const {
    if (action.name == name) return true;
    const bool alike = mortise::equalsIgnoringCase(action.name, name) || action.name == chinese;
    return alike && !isTool(action.name);
  }

  bool isTool(const std::string& name) const {
    return std::ranges::count(tools_, name, &mortise::ToolSummary::name) > 0;
  }

  std::string labelled(const std::string& label, const std::string& text) const {
    return label + " " + std::to_string(number_) + ": " + text;
  }

  mortise::Transcript openChat() const {
    const auto& [run, options, prompts] = episode_;
    const std::string instructions = prompts.fill(
        "instructions_text", {{"search", has_sources_ ? prompts.fill("search_actions") : ""},
                              {"ask_user", options.ask_user ? prompts.fill("ask_action") : ""},
                              {"tools", mortise::describeTools(run)},
                              {"examples", prompts.examples("examples", options.shots)}});
    return prompts.transcript({.instructions = instructions,
                               .task = prompts.fill("question", {{"question", run.task()}}),
                               .typed = false});
  }

  const Episode& episode_;
  Reader reader_;
  bool has_sources_ = !episode_.run.sources().empty();
  std::vector<mortise::ToolSummary> tools_ = episode_.run.toolSummaries();
  mortise::Transcript chat_ = openChat();
  int number_ = 1;
};

}  // namespace

std::unique_ptr<Actor> makeTextActor(const Episode& episode) {
  return std::make_unique<TextActor>(episode);
}
