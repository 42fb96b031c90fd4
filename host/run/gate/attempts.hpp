// A strategy that plans again, revises or falls back makes a new attempt at its task, and so does a
// model that asks a failed agent again. A write that an earlier attempt made is not made twice. A
// turn that is resumed may likewise have missed what other turns did meanwhile.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <set>

#include "run/report.hpp"

namespace mortise::run {

/// A run's finished writes, and where its attempts begin. Its branches share it.
class Attempts {
 public:
  struct Earlier {
    journal::Result result;
    bool overtaken = false;       ///< the tool has run with other arguments since
    bool by_other_agent = false;  ///< whose tool of that name may be another one
  };

  /// Whether these arguments mean the same as those of the call that is about to run.
  using IsSame = std::function<bool(const Json&)>;

  /// It borrows what the run did before this process took it up.
  explicit Attempts(const std::vector<Record>& records) : records_(records) {}

  /// The effect with this key, and the later ones of its strategy, are a new attempt.
  void begin(std::string effect_key);

  /// The agent behind the call with this key has failed, so all that it did was one attempt.
  void addFailedAgent(const std::string& key);

  /// Whether there is anything that a call could repeat.
  bool any() const;

  /// Call it with each write that has just run, may have, or has been given an earlier result.
  void addWrite(const std::string& key, const CallState& call);

  /// The same write as the call at `key`, if it worked or may have in an attempt before that
  /// call's. With `one_each`, a write stands for only one call of an attempt: code that makes a
  /// call
  /// twice means to, whereas a model may have missed that it was done.
  std::optional<Earlier> find(const std::string& key, const journal::CallHeader& call,
                              const IsSame& is_same, bool one_each) const;

  /// Takes the calls of a turn that this run may not have seen.
  void addOtherTurn(const std::vector<KeyedCall>& calls);
  bool isInOtherTurn(const journal::CallHeader& call, const IsSame& is_same) const;

 private:
  void readJournalOnce();
  bool separates(const std::string& earlier_key, const std::string& key) const;

  const std::vector<Record>& records_;
  mutable std::mutex mutex_;  // guards all below
  std::set<std::string> beginnings_;
  std::set<std::string> failed_agents_;  // what the keys of their calls start with
  std::vector<KeyedCall> writes_;        // the oldest first; those from the journal include reads
  std::vector<KeyedCall> of_other_turns_;
};

}  // namespace mortise::run
