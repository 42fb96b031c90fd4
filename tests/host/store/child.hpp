#pragma once

#include <functional>

#include <sys/types.h>

#include "base/system/descriptor.hpp"

namespace mortise::store {

/// A forked process that runs part of a test, and is killed if it outlives the test. SQLite's state
/// must not cross a fork, so make one while no store is open; it waits for `go`.
class Child {
 public:
  /// The child's end of the conversation.
  struct Parent {
    int socket;

    /// Ends the parent's `await`, and waits for its next `go`.
    void yield() const;
  };

  explicit Child(const std::function<void(Parent)>& body);
  ~Child() { kill(); }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  void go() const;

  /// Waits for the child to yield, and returns false if it ended instead.
  bool await() const;

  /// Waits for the end, and returns whether the body neither threw nor failed an expectation.
  bool passed();

  /// Sends SIGKILL, and waits for the end.
  void kill();

 private:
  Descriptor socket_;
  pid_t id_ = 0;
};

}  // namespace mortise::store
