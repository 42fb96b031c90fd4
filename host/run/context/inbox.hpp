// What the user sends to a run that is under way. Any process posts it to the store, and the run's
// owner copies it to the journal, where each reply says how many of the messages it has heard.
#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <string>
#include <vector>

#include "journal/record.hpp"

namespace mortise::run {

class Run;

/// A run's branches share it.
class Inbox {
 public:
  /// Takes the messages that the run's journal has.
  explicit Inbox(Run& run);

  /// Takes those that the store had when the run last wrote to it, and gives the count of all.
  std::size_t collect();

  /// The same, but it asks the store.
  std::size_t collectLatest();

  std::size_t size() const { return size_; }
  std::string at(std::size_t index) const;

  /// A model of the run's own agent has replied to the first so many.
  void noteHeard(std::size_t count);
  bool hasUnheard() const;

 private:
  void add(std::string text);

  Run& run_;
  std::mutex collecting_;  // held while messages are recorded, so that they keep their order
  std::atomic<std::size_t> size_ = 0;
  mutable std::mutex mutex_;  // guards all below
  std::vector<std::string> texts_;
  std::size_t heard_ = 0;
};

/// Those in a journal, the oldest first.
std::vector<std::string> messagesIn(const std::vector<journal::Record>& records);

}  // namespace mortise::run
