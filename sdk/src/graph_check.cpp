#include <algorithm>
#include <array>
#include <bitset>

#include <mortise/graph.hpp>
#include <mortise/suggest.hpp>

#include "graph_references.hpp"

namespace mortise {
namespace {

constexpr std::size_t max_graph_faults = 20;

class GraphChecker {
 public:
  GraphChecker(const BasicContext& context, const std::vector<GraphStep>& steps,
               const std::vector<std::string>& tools, const std::vector<std::string>& done)
      : context_(context), steps_(steps), tools_(tools), ids_(done), before_(steps.size()) {
    for (const GraphStep& step : steps) ids_.push_back(step.id);
  }

  std::vector<Finding> faults() && {
    for (at_ = 0; at_ < steps_.size(); ++at_) checkId();
    for (at_ = 0; at_ < steps_.size(); ++at_) checkNeeds();
    closeNeeds();
    checkCycles();
    for (at_ = 0; at_ < steps_.size(); ++at_) {
      checkAction();
      checkConditions();
      checkReferences();
      checkEach();
    }
    return std::move(faults_);
  }

 private:
  const GraphStep& step() const { return steps_[at_]; }
  bool full() const { return faults_.size() >= max_graph_faults; }
  bool isKnown(std::string_view id) const { return std::ranges::find(ids_, id) != ids_.end(); }

  void report(std::string_view key, const std::string& message) {
    if (full()) return;
    faults_.push_back({"step \"" + shorten(step().id, 80) + "\" " + message, {at_, key}});
  }

  void reportUnknown(std::string_view key, const std::string& use, std::string_view name,
                     const std::vector<std::string>& known) {
    if (!full()) report(key, use + " \"" + shorten(name, 80) + '"' + suggestion(name, known));
  }

  void checkId() {
    const std::string& id = step().id;
    if (!positions_.emplace(id, at_).second) {
      report("id", "has a duplicate id; give each step its own");
    } else if (id == detail::input_reference) {
      report("id", "needs another id: ${input} is the run's text");
    } else if (id.empty() || id != trim(id) || id.find_first_of(".${}") != std::string::npos) {
      report("id", "needs another id: a short name, without . $ { or }");
    }
  }

  void checkNeeds() {
    for (const std::string& need : step().needs) {
      if (const auto found = positions_.find(need); found != positions_.end()) {
        before_[at_].set(found->second);
      } else if (!isKnown(need)) {
        reportUnknown("needs", "needs the unknown step", need, ids_);
      }
    }
  }

  /// Warshall's algorithm: a step also needs all that its needs do.
  void closeNeeds() {
    for (std::size_t through = 0; through < before_.size(); ++through) {
      for (auto& needed : before_) {
        if (needed[through]) needed |= before_[through];
      }
    }
  }

  void checkCycles() {
    std::bitset<max_graph_steps> reported;
    for (at_ = 0; at_ < steps_.size(); ++at_) {
      if (!before_[at_][at_] || reported[at_]) continue;
      std::vector<std::string> cycle;
      for (std::size_t other = 0; other < steps_.size(); ++other) {
        if (!before_[at_][other] || !before_[other][at_]) continue;
        cycle.push_back(shorten(steps_[other].id, 80));
        reported.set(other);
      }
      report("needs",
             "needs itself, in a cycle of " + listNames(cycle) + "; drop one of those needs");
    }
  }

  void checkAction() {
    const GraphStep& own = step();
    const std::array has = {!own.tool.empty(), !own.retrieve.empty(), !own.ask.empty(),
                            own.strategy.has_value()};
    const auto actions = std::ranges::count(has, true);
    if (actions > 1) {
      report("id", "may have only one of tool, retrieve, ask and strategy");
    } else if ((actions == 0 || own.strategy) && trim(own.task).empty()) {
      report("task", "has nothing to do; give it a task or a tool");
    }
    if (own.tool.empty() && !own.arguments.empty()) {
      report("arguments", "has arguments and no tool");
    } else if (!own.tool.empty() && std::ranges::find(tools_, own.tool) == tools_.end()) {
      reportUnknown("tool", "calls the unknown tool", own.tool, tools_);
    }
  }

  void checkConditions() {
    for (const auto& [reference, type] : step().when) {
      checkReference("when", reference);
      try {
        context_.validate(type, nullptr);
      } catch (const ToolError& error) {
        report("when", "has a condition that is no type: " + std::string(error.what()));
      }
    }
  }

  void checkReferences() {
    const JsonObject fields{{"task", step().task},
                            {"arguments", step().arguments},
                            {"retrieve", step().retrieve},
                            {"ask", step().ask}};
    for (const auto& [key, value] : fields) {
      std::set<std::string, std::less<>> references;
      detail::addReferences(value, references);
      references.erase(std::string(detail::dollar_reference));
      for (const std::string& reference : references) {
        const bool is_item =
            !step().each.empty() && detail::idIn(reference) == detail::item_reference;
        if (!is_item) checkReference(key, reference);
      }
    }
  }

  void checkEach() {
    if (step().each.empty()) return;
    if (const auto list = detail::loneReference(step().each)) {
      checkReference("each", *list);
    } else {
      report("each", R"(needs one reference to a list in `each`, such as "${orders}")");
    }
  }

  void checkReference(std::string_view key, std::string_view reference) {
    const std::string_view id = detail::idIn(reference);
    if (id == detail::input_reference || full()) return;
    const auto found = positions_.find(id);
    if (found != positions_.end() && !before_[at_][found->second]) {
      report(key, "uses the result of \"" + shorten(id, 80) + "\"; add that id to its needs");
    } else if (!isKnown(id) && id == detail::item_reference) {
      report(key, "uses ${item}, which only the action of a step with `each` has");
    } else if (!isKnown(id)) {
      reportUnknown(key, "uses the result of the unknown step", id, ids_);
    }
  }

  const BasicContext& context_;
  const std::vector<GraphStep>& steps_;
  const std::vector<std::string>& tools_;
  std::vector<std::string> ids_;
  std::map<std::string_view, std::size_t> positions_;
  std::vector<std::bitset<max_graph_steps>> before_;  // for each step, those that it needs
  std::size_t at_ = 0;                                // the step at hand
  std::vector<Finding> faults_;
};

}  // namespace

std::vector<GraphStep> readGraph(const JsonArray& steps) {
  std::vector<GraphStep> graph;
  graph.reserve(steps.size());
  for (const Json& step : steps) {
    const auto text = [&](std::string_view key) { return std::string(textField(step, key)); };
    graph.push_back({.id = text("id"),
                     .needs = textsField(step, "needs"),
                     .when = objectField(step, "when"),
                     .task = text("task"),
                     .tool = text("tool"),
                     .arguments = objectField(step, "arguments"),
                     .retrieve = text("retrieve"),
                     .ask = text("ask"),
                     .each = text("each")});
    if (findField(step, "strategy")) graph.back().strategy = objectField(step, "strategy");
  }
  return graph;
}

std::vector<Finding> checkGraph(const BasicContext& context, const std::vector<GraphStep>& steps,
                                const std::vector<std::string>& tools,
                                const std::vector<std::string>& done) {
  if (steps.size() > max_graph_steps) {
    return {{"there are more than " + std::to_string(max_graph_steps) + " steps"}};
  }
  return GraphChecker(context, steps, tools, done).faults();
}

}  // namespace mortise
