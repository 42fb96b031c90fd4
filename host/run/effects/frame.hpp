#pragma once

#include <deque>
#include <exception>
#include <mutex>
#include <string>
#include <vector>

#include "run/effects/abi.hpp"
#include "run/effects/retrieval.hpp"
#include "run/effects/task.hpp"
#include "run/gate/gate.hpp"
#include "run/services/services.hpp"

namespace mortise::run {

/// What a strategy, and those that it ran, have seen and done.
struct EvidenceLog {
  std::vector<abi::Evidence> items;
  Exposure exposure;               ///< with what it was started with
  std::vector<std::string> deeds;  ///< of its calls, as a ledger has them
  std::size_t bytes = 0;           ///< of all the texts that it was given

  /// Past 16 MiB it keeps only the start of each text, so that a long run stays small.
  void add(abi::Evidence item);
};

struct Answer {
  std::string text;
  bool unconfirmed = false;
  std::optional<Failure> failure;
  std::optional<std::size_t> heard;  ///< as in Task, by the end
};

/// One strategy at work on one task: the host, as that strategy sees it.
class Frame final : public RunServices {
 public:
  /// It adds to `evidence` as it goes, so that is of use even if the strategy is stopped.
  Frame(Run& run, Task task, const agent::Strategy& strategy, EvidenceLog& evidence);

  /// Runs the strategy from the top. Throws whatever stopped it: an Error, Paused, OutOfBudget or
  /// EndOfJournal.
  Answer perform();

  loader::Outcome request(std::string_view operation, const Json& input) override;

 private:
  /// One effect that the strategy asked for.
  struct Batch {
    std::string key;
    const Json& json;
    EvidenceLog& evidence;
    const Json* transcript = nullptr;  ///< which the results of calls join

    template <typename Item>
    std::vector<Item> items() const {
      return decodeJson<std::vector<Item>>(json);
    }
  };

  /// Gives the outcomes of its items, as JSON text.
  using Effect = std::string (Frame::*)(const Batch& batch);
  static Effect findEffect(std::string_view operation);

  /// Gives what `work` gives, unless it or an earlier effect was stopped.
  loader::Outcome unlessStopped(const std::function<std::string()>& work);
  std::string nextKey();
  std::string performEffect(Effect effect, const Json& input);
  std::string performTogether(const Json& input);

  loader::Outcome newTranscript(const abi::TranscriptOptions& options);
  loader::Outcome append(abi::Message message);
  loader::Outcome beginAttempt();
  loader::Outcome countWrites() const;
  loader::Outcome describeTool(const Json& input) const;

  std::string complete(const Batch& batch);
  std::string call(const Batch& batch);
  std::string ask(const Batch& batch);
  std::string retrieve(const Batch& batch);
  std::string runStrategies(const Batch& batch);
  std::string notes(const Batch& batch);
  std::string step(const Batch& batch);
  std::string clock(const Batch& batch);

  Chat& chatAt(const Json& handle);
  Completion completionFor(const abi::CompleteItem& item) const;
  void passSearches(const std::string& key, Query& query, const Exposure& exposure);
  bool needsGate(const agent::Tool& search, const JsonObject& arguments,
                 const Exposure& exposure) const;
  void takeIn(const Call& call, const Chat* chat, EvidenceLog& evidence);
  loader::Outcome runRoutine(Call& call);
  void countRefusals(Chat* chat, std::span<const Call> calls, Author author);
  Answer runStrategy(const std::string& key, const abi::RunItem& item, EvidenceLog& evidence);

  /// Runs the items of a batch at the same time. One that stops does not stop the rest, unless it
  /// ends the run; afterwards the gravest reason is thrown.
  void forEach(std::size_t count, const std::function<void(std::size_t)>& work);

  /// The same for work that gathers evidence. It joins `whole` in order, even after a stop, since
  /// the run's last request may need it.
  void forEach(std::size_t count, EvidenceLog& whole,
               const std::function<void(std::size_t, EvidenceLog&)>& work);

  /// As Run::recordOnce, for an effect that a run which must stop does not begin.
  template <typename Kind>
  Kind once(const std::string& key, const std::function<Kind()>& produce) {
    return run_.recordOnce<Kind>(key, [&] {
      run_.goLive(key, Kind::effect);
      return produce();
    });
  }

  Run& run_;
  Task task_;
  const agent::Strategy& strategy_;
  EvidenceLog& evidence_;
  bool begun_by_exposed_;  // so even a call that the operator wrote may not be the user's wish
  Gate gate_;
  Gate question_gate_;  // its own, so that questions can wait beside calls
  std::deque<Chat> chats_;
  std::mutex taking_in_;  // the calls and the questions of `together` are on two threads
  std::size_t effects_ = 0;
  std::int64_t refused_in_a_row_ = 0;  // of calls that belong to no transcript
  bool has_listened_ = false;          // a transcript that hears messages has had a reply
  bool constrained_ = false;           // whether its model was, when it last made calls
  std::string model_failure_;          // the latest that the strategy was handed
  std::exception_ptr stop_;

  // These join `task_` between effects, since the batches of `together` read that on other threads.
  bool got_cut_result_ = false;
  std::optional<std::size_t> heard_below_;  // by its sub-runs
};

}  // namespace mortise::run
