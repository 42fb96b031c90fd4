#pragma once

#include <deque>
#include <exception>
#include <string>
#include <vector>

#include "run/effects/task.hpp"
#include "run/gate/gate.hpp"
#include "run/services/services.hpp"

namespace mortise::run {

/// Something that a strategy learnt from outside the model.
struct Evidence {
  std::string origin;  ///< a call, or a hit's title and source
  std::string text;
  bool failed = false;
  bool ran = true;     ///< false if a person denied the call
  bool wrote = false;  ///< it ran, and its tool is not `read`
};

/// What a strategy, and those that it ran, have seen and done.
struct Trail {
  std::vector<Evidence> evidence;

  void add(Trail other);
};

struct Answer {
  std::string text;
  bool unconfirmed = false;
  std::optional<Failure> failure;
};

/// One strategy at work on one task: the host, as that strategy sees it.
class Frame final : public RunServices {
 public:
  /// It adds to `trail` as it goes, so that is of use even if the strategy is stopped.
  Frame(Run& run, Task task, const agent::Strategy& strategy, Trail& trail);

  /// Runs the strategy from the top. Throws whatever stopped it: an Error, Paused, OutOfBudget or
  /// EndOfJournal.
  Answer perform();

  loader::Outcome request(std::string_view operation, const Json& input) override;

 private:
  /// One effect that the strategy asked for.
  struct Batch {
    std::string key;
    const JsonArray& items;
    Trail& trail;
    const Json* transcript = nullptr;  ///< which the results of calls join
  };

  using Effect = JsonArray (Frame::*)(const Batch& batch);
  static Effect findEffect(std::string_view operation);

  /// Gives what `work` gives, unless it or an earlier effect was stopped.
  loader::Outcome unlessStopped(const std::function<JsonObject()>& work);
  std::string nextKey();
  JsonObject performEffect(Effect effect, const Json& input);
  JsonObject performTogether(const Json& input);

  loader::Outcome newTranscript(const Json& input);
  loader::Outcome append(const Json& input);
  loader::Outcome describeTool(const Json& input) const;

  JsonArray complete(const Batch& batch);
  JsonArray call(const Batch& batch);
  JsonArray ask(const Batch& batch);
  JsonArray retrieve(const Batch& batch);
  JsonArray runStrategies(const Batch& batch);
  JsonArray notes(const Batch& batch);
  JsonArray step(const Batch& batch);

  Chat& chatAt(const Json& handle);
  Completion completionFor(const Json& item) const;
  Answer runStrategy(const std::string& key, const Json& item, Trail& trail);

  /// Runs the items of a batch at the same time. One that stops does not stop the rest, unless it
  /// ends the run; afterwards the gravest reason is thrown.
  void forEach(std::size_t count, const std::function<void(std::size_t)>& work);

  /// The same for work that leaves a trail. They join `whole` in order, even after a stop, since
  /// the run's last request may need them.
  void forEach(std::size_t count, Trail& whole,
               const std::function<void(std::size_t, Trail&)>& work);

  /// The journal's entry at `key`, or else a new one with what `produce` gives.
  Json once(const std::string& key, std::string_view kind, const std::function<Json()>& produce);

  Run& run_;
  Task task_;
  const agent::Strategy& strategy_;
  Trail& trail_;
  Gate gate_;
  Gate question_gate_;  // its own, so that questions can wait beside calls
  std::deque<Chat> chats_;
  std::size_t effects_ = 0;
  std::int64_t refused_in_a_row_ = 0;  // of calls that belong to no transcript
  bool constrained_ = false;           // whether its model was, when it last made calls
  std::string model_failure_;          // the latest that the strategy was handed
  std::exception_ptr stop_;
};

}  // namespace mortise::run
