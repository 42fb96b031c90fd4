// Graphs of steps, for a strategy whose steps a model plans or an operator writes.
//
// In a step's texts and arguments, `${id}` is the result of a step that it needs, directly or not,
// `${id.key.0}` is a part of that result, `${input}` is the run's task, and `${$}` is a dollar
// sign. An argument that is one reference and nothing else gets the value; anywhere else it gets
// the text, which is never expanded again.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <mortise/instance.hpp>
#include <mortise/strategy.hpp>

namespace mortise {

inline constexpr std::size_t max_graph_steps = 200;
inline constexpr std::size_t max_each_items = 10'000;

/// It calls `tool`, searches for `retrieve` or asks `ask`. With none of them, a strategy does
/// `task`.
struct GraphStep {
  std::string id;
  std::vector<std::string> needs;

  /// For a reference such as "order.total", the type that it must fit, or the step is skipped. A
  /// step is also skipped if all that it needs were.
  JsonObject when;

  std::string task;
  std::optional<JsonObject> strategy;
  std::string tool;
  JsonObject arguments;
  std::string retrieve;
  std::string ask;

  /// A reference to a list. The step is then done for each `${item}`, and gives a list.
  std::string each;
};

/// From objects with the same keys.
std::vector<GraphStep> readGraph(const JsonArray& steps);

/// What stands in the way of running `steps`, in words for a model or an operator. Each path starts
/// with a step's index. `done` has the ids of earlier results, which they may use too.
std::vector<Finding> checkGraph(const BasicContext& context, const std::vector<GraphStep>& steps,
                                const std::vector<std::string>& tools,
                                const std::vector<std::string>& done = {});

struct StepResult {
  enum class Status { done, skipped, failed };

  GraphStep step;
  Status status = Status::done;
  Json value;  ///< if it failed, the reason; if it was skipped, an empty text
  bool unconfirmed = false;
  std::string shown;        ///< if the value is too long for a model, what one is told in its place
  bool from_model = false;  ///< a model wrote it, or some of what its step was given
};

/// Runs graphs, one after another, over the results that they share.
class Graph {
 public:
  /// Makes the sub-run for a step that a strategy does, from its expanded task and a description of
  /// the results that it needs and does not refer to.
  using Briefing = std::function<SubRun(const GraphStep& step, const std::string& task,
                                        const std::string& needed)>;

  /// Where the steps come from. A manifest's call is `by_operator`, unless it takes a model's
  /// words.
  enum class Author { model, manifest };

  Graph(const Run& run, Briefing briefing, Author author = Author::model)
      : run_(run), briefing_(std::move(briefing)), author_(author) {}

  /// As checkGraph, with the run's tools and the results so far. It is also a fault to repeat a
  /// step under its old id when a result that it used is replaced.
  std::vector<Finding> check(const std::vector<GraphStep>& steps) const;

  /// Runs `steps`, which must have no faults, in waves: all whose needs are met run together. One
  /// that an earlier graph did, under the same id, is not done again. After a wave in which a step
  /// failed it stops, and gives false.
  bool run(const std::vector<GraphStep>& steps);

  /// In the order in which they came.
  const std::vector<StepResult>& results() const { return results_; }

  /// The latest result of a step with this id, or null.
  const StepResult* find(std::string_view id) const;

  /// What was done and what failed, for a model to read.
  std::string describe() const;

 private:
  struct Wave;

  /// The filling in of one step's references.
  struct Filling {
    const Json* item = nullptr;  ///< if the step has `each`
    std::size_t bytes = 0;       ///< that they have added
  };

  std::vector<Finding> staleSteps(const std::vector<GraphStep>& steps) const;
  bool isDone(const GraphStep& step) const;
  bool takesModelsWords(const GraphStep& step) const;
  bool applies(const GraphStep& step) const;
  void prepare(const GraphStep& step, Wave& wave, const Json* item = nullptr) const;
  std::vector<StepResult> perform(const Wave& wave) const;
  JsonArray itemsOf(const GraphStep& step) const;
  StepResult runForEach(const GraphStep& step) const;
  void runWave(const std::vector<const GraphStep*>& steps);
  void keep(StepResult result);

  std::optional<Json> valueOf(std::string_view reference, const Json* item = nullptr) const;
  Json substituted(const Json& value, Filling& filling) const;
  enum class Reader { tool, model };
  std::string expanded(std::string_view text, Filling& filling, Reader reader = Reader::tool) const;
  std::string describeNeeds(const GraphStep& step) const;

  const Run& run_;
  Briefing briefing_;
  Author author_;
  std::vector<StepResult> results_;
  std::map<std::string, std::size_t, std::less<>> latest_;  ///< positions in results_, by id
  mutable std::map<std::string, Json> parsed_;  ///< results that are JSON in a text, by id
};

}  // namespace mortise
