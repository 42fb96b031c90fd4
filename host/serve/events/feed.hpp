// Carries a run's notices, such as drafts, to its followers in this process. For a journal entry it
// only wakes them: they read entries from the store, each at their own pace.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "base/concurrency/cancellation.hpp"
#include "base/concurrency/weak_cache.hpp"
#include "run/request.hpp"

namespace mortise::serve {

/// Stands for the notices that a reader missed.
struct Gap {};

struct FeedEvent {
  std::string key;
  std::variant<store::Entry, run::Notice, Gap> what;
  std::size_t position = 0;  ///< of the entry, from 1, or of the last one before the notice
  store::Time time = store::now();
};

/// Nothing that writes to it ever waits for a reader. One who is far behind gets a Gap.
class Feed {
 public:
  /// How far a reader has come.
  struct Mark {
    std::uint64_t changes = 0;
    std::uint64_t events = 0;
  };

  /// A job begins in this process, and the run's journal already has `position` entries.
  void open(std::size_t position);
  void add(const run::Event& event);

  /// Wakes the readers, since the stored run may have changed.
  void touch();

  /// Waits for a change or a notice after `mark`, moves `mark` to the end, and gives the new
  /// notices.
  std::vector<FeedEvent> read(Mark& mark, const Cancellation& cancellation);

 private:
  std::mutex mutex_;  // guards all below
  std::condition_variable_any changed_;
  Mark end_;
  std::size_t position_ = 0;
  std::deque<FeedEvent> latest_;
};

/// The feed of each run that is worked on or followed here.
using Feeds = WeakCache<std::string, Feed>;

}  // namespace mortise::serve
