#include "eval/reports/training_data.hpp"

#include <algorithm>

#include "journal/tree.hpp"
#include "run/effects/retrieval.hpp"
#include "run/gate/bindings.hpp"

namespace mortise::eval {
namespace {

/// Stands for a strategy's own searches. Without what they found, the answer would teach a model to
/// make facts up.
constexpr std::string_view retrieval_tool = R"({"type": "function", "function": {
  "name": "retrieve", "description": "Search the sources.",
  "parameters": {"type": "object", "properties": {"query": {"type": "string"}},
                 "required": ["query"]}}})";

class Dialogue {
 public:
  Dialogue(const std::string& instructions, const std::string& question) {
    if (!instructions.empty()) say("system", instructions);
    say("user", question);
  }

  void follow(const Trial& trial) {
    std::map<std::string, run::CallState> calls;
    for (auto& [key, state] : journal::callsIn(trial.steps)) calls.emplace(key, std::move(state));

    std::string inside;  // the start of the keys within the latest call, if it is to an agent
    for (const run::Record& record : trial.steps) {
      if (!inside.empty() && record.key.starts_with(inside)) continue;
      if (const auto call = calls.extract(record.key)) {
        inside = record.key + '/';
        if (call.mapped().admitted) addCall(record.key, call.mapped());
      } else if (const auto* retrieval = record.as<journal::Retrieval>()) {
        addRetrieval(record.key, *retrieval);
      } else if (const auto* step = record.as<journal::Step>()) {
        addThought(*step, trial.report.answer);
      }
    }
    endStep();
    if (trial.report.answer) say("assistant", withThought(*trial.report.answer));
  }

  JsonObject toJson(const agent::Agent& agent) const {
    JsonObject json{{"messages", messages_}};
    if (count_ == 0) return json;
    JsonArray tools;
    const auto add_tools = [&](const agent::Offer& offer) {
      if (offer.tools().empty()) return;
      const Json listed = parseJson(offer.toolset().chatJson());
      tools.insert(tools.end(), listed.as_array().begin(), listed.as_array().end());
    };
    add_tools(agent.allTools());
    if (asked_) add_tools(agent.offer({&agent::questionTool()}));
    if (retrieved_) tools.push_back(parseJson(retrieval_tool));
    json["tools"] = std::move(tools);
    return json;
  }

 private:
  void say(std::string_view role, std::string_view text) {
    messages_.push_back(JsonObject{{"role", role}, {"content", text}});
  }

  std::string withThought(const std::string& answer) const {
    if (thought_.empty()) return answer;
    if (thought_.ends_with(answer)) return thought_;
    return fmt::format("{}\nSo the answer is {}", thought_, answer);
  }

  /// Of several chains of thought, only one that led to the answer is kept.
  void addThought(const journal::Step& step, const std::optional<std::string>& answer) {
    const Json* conclusion = findField(step.data, "answer");
    if (step.kind != "thought" || (conclusion && toText(*conclusion) != answer)) return;
    endStep();
    thought_ = step.text;
  }

  void addRetrieval(std::string_view key, const journal::Retrieval& retrieval) {
    retrieved_ = true;
    addCall(key, {.phase = run::CallState::Phase::finished,
                  .tool = "retrieve",
                  .arguments = JsonObject{{"query", retrieval.query.value_or("")}},
                  .result = {.text = run::describeHits(retrieval.hits)}});
  }

  void addCall(std::string_view key, const run::CallState& call) {
    if (journal::effectKeyOf(key) != step_) endStep();
    step_ = journal::effectKeyOf(key);
    asked_ |= call.tool == agent::questionTool().name();
    const std::string id = fmt::format("call{:05}", ++count_);
    const JsonObject function{{"name", call.tool}, {"arguments", writeJson(call.arguments)}};
    calls_.push_back(JsonObject{{"id", id}, {"type", "function"}, {"function", function}});
    if (call.phase != run::CallState::Phase::finished) return;
    results_.push_back(
        JsonObject{{"role", "tool"}, {"tool_call_id", id}, {"content", call.result.text}});
  }

  /// A step with a call that waits for a person is the last, and ends before its results.
  void endStep() {
    if (calls_.empty() || waiting_) return;
    waiting_ = results_.size() < calls_.size();
    JsonObject message{{"role", "assistant"}, {"tool_calls", std::exchange(calls_, {})}};
    if (!thought_.empty()) message["content"] = std::exchange(thought_, {});
    messages_.push_back(std::move(message));
    if (!waiting_) messages_.insert(messages_.end(), results_.begin(), results_.end());
    results_.clear();
  }

  JsonArray messages_;
  std::string thought_;  // for the next message
  std::string step_;     // the key of the effect that calls_ belong to
  JsonArray calls_;
  JsonArray results_;
  int count_ = 0;  // of all calls
  bool asked_ = false;
  bool retrieved_ = false;
  bool waiting_ = false;
};

}  // namespace

std::vector<std::string> trainingDataOf(const Evaluation& evaluation) {
  std::vector<std::string> lines;
  const std::string date = run::today();
  for (std::size_t index = 0; const Question& question : evaluation.questions) {
    const auto first = std::ssize(lines);
    for (const Contender& contender : evaluation.contenders) {
      for (const Trial& trial : contender.trialsOf(index)) {
        if (!trial.right) continue;
        const run::Bindings bindings(contender.agent,
                                     {.context = evaluation.contextFor(question), .today = date});
        Dialogue dialogue(bindings.instructions(), question.text);
        dialogue.follow(trial);
        std::string line = writeJson(dialogue.toJson(*contender.agent));
        if (std::count(lines.begin() + first, lines.end(), line) == 0)
          lines.push_back(std::move(line));
      }
    }
    ++index;
  }
  return lines;
}

}  // namespace mortise::eval
