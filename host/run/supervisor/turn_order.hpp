#pragma once

#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>

#include "base/concurrency/cancellation.hpp"
#include "base/concurrency/weak_cache.hpp"
#include "run/request.hpp"

namespace mortise::run {

/// Lets one turn of a conversation be worked on at a time, in the order in which they were stored,
/// so that each sees all before it. A paused turn has no place, and so blocks nobody.
class TurnOrder {
  struct Line {
    std::mutex joining;  // held from storing a turn until it has its place
    std::mutex mutex;
    std::condition_variable_any moved;
    std::list<const void*> places;  // guarded by mutex
  };

 public:
  /// A job's place in the line of its conversation, if it has one.
  class Place {
   public:
    /// Calls `store`, which stores the start or the resume, and then joins the line.
    Place(TurnOrder& order, const Request& request, const std::function<void()>& store) {
      if (request.conversation.empty()) {
        store();
        return;
      }
      line_ = order.lines_.get({request.scope, request.conversation});
      const std::scoped_lock joining(line_->joining);
      store();
      const std::scoped_lock lock(line_->mutex);
      line_->places.push_back(this);
    }

    ~Place() {
      if (!line_) return;
      const std::scoped_lock lock(line_->mutex);
      line_->places.remove(this);
      line_->moved.notify_all();
    }

    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;

    /// Returns once it is the first. Throws what Cancellation::check throws.
    void await(const Cancellation& cancellation) const {
      if (!line_ || line_.get() == lent) return;
      std::unique_lock lock(line_->mutex);
      const auto is_first = [this] { return line_->places.front() == this; };
      if (!cancellation.wait(line_->moved, lock, is_first)) cancellation.check();
    }

    /// Calls `listener`, for which the job waits. A turn that it performs would wait for the job in
    /// turn, for ever, so that one goes ahead at once.
    void lendTo(const std::function<void()>& listener) const {
      const std::shared_ptr<void> restore(nullptr,
                                          [outer = lent](void* /*none*/) { lent = outer; });
      if (line_) lent = line_.get();
      listener();
    }

   private:
    static inline thread_local const Line* lent = nullptr;

    std::shared_ptr<Line> line_;
  };

 private:
  WeakCache<std::pair<std::string, std::string>, Line> lines_;  // by scope and conversation
};

}  // namespace mortise::run
