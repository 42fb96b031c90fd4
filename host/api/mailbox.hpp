#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>

#include <mortise/json.hpp>

#include "base/system/descriptor.hpp"
#include "base/units.hpp"

namespace mortise::api {

/// Events that wait for the program to poll. Any number of threads may use it.
class Mailbox {
 public:
  /// While this many events wait, `putStep` drops and counts new ones. `putEnd` never drops.
  static constexpr std::size_t max_steps = 100'000;

  Mailbox();

  void putStep(JsonObject event);
  void putEnd(JsonObject event);

  /// `{events, dropped}`, once there are any, `patience` has run out, or the mailbox is closed.
  JsonObject take(Duration patience);

  void close();

  /// Readable while there are events.
  int descriptor() const { return signal_.get(); }

 private:
  void add(JsonObject event);

  Descriptor signal_;
  std::mutex mutex_;  // guards all below
  std::condition_variable changed_;
  JsonArray events_;
  std::size_t dropped_ = 0;
  bool closed_ = false;
};

}  // namespace mortise::api
