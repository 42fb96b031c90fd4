// One random scenario: an agent that pays for things, a ledger that keeps count, a careless model,
// faults all round, and a careful person who sees every run through.
#pragma once

#include <mutex>
#include <random>

#include "served.hpp"

namespace mortise::test {

enum class FrontEnd { library, command_line, runs, chat, mcp };

/// All that the seed decides beforehand.
struct Scenario {
  explicit Scenario(unsigned seed);
  std::string describe() const;

  std::string strategy;  ///< as an inline table
  FrontEnd front_end = FrontEnd::library;
  std::vector<std::string> items;
  bool through_inner_agent = false;
  bool needs_approval = false;
  bool denies_last_item = false;
  bool forbids_at_a_pause = false;
  bool two_turns = false;
  bool retries = false;
  bool lazy_draft = false;  ///< the model first answers without paying
  int failing_plans = 0;
  int failing_verdicts = 0;
  int faults = 0;   ///< the most that the two servers have between them
  int kill_at = 0;  ///< the host dies at this event of either server, counted from 1
};

/// The model's server and the ledger's. Their threads share it.
class World {
 public:
  World(Scenario scenario, unsigned seed) : scenario_(std::move(scenario)), random_(seed) {}

  void answerAsModel(const ModelRequest& asked, HttpResponder& out);
  void answerAsLedger(const HttpRequest& sent, HttpResponder& out);

  /// The process that is killed when the time comes.
  void aimAt(pid_t host);
  bool hasKilled() const;

  /// How often an item has been paid for, or with none, any.
  int payments(const std::string& item = "") const;

  /// Results that claimed a payment which the ledger did not have.
  std::vector<std::string> lies() const;

  static constexpr std::string_view lazy_answer = "Nothing has been paid. END";

 private:
  // The caller of these holds the mutex.
  bool killsNow();
  bool faultsNow(double chance);
  ModelReply faultOfModel();
  ModelReply replyTo(const ModelRequest& asked);
  ModelReply planFor(const std::vector<std::string>& unpaid);
  std::vector<std::string> unpaidIn(const ModelRequest& asked);

  mutable std::mutex mutex_;  // guards all below
  Scenario scenario_;         // whose counts run down
  std::mt19937 random_;
  std::vector<std::string> ledger_;
  std::vector<std::string> lies_;
  Descriptor victim_;
  bool killed_ = false;
  int events_ = 0;
  int step_ids_ = 0;
};

}  // namespace mortise::test
