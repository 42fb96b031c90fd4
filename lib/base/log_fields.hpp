#pragma once

#include <utility>

#include <mortise/json.hpp>

namespace mortise {

/// While it lives, attaches fields such as the run's id to all that this thread logs, for a log
/// receiver that keeps them apart from the message.
class LogFields {
 public:
  explicit LogFields(JsonObject fields)
      : fields_(std::move(fields)), outer_(std::exchange(innermost, this)) {}
  ~LogFields() { innermost = outer_; }
  LogFields(const LogFields&) = delete;
  LogFields& operator=(const LogFields&) = delete;

  /// Adds this thread's fields to `line`. If two have the same name, the innermost wins.
  static void addTo(JsonObject& line) {
    for (const LogFields* scope = innermost; scope; scope = scope->outer_) {
      for (const auto& [name, value] : scope->fields_) line.emplace(name, value);
    }
  }

 private:
  static inline thread_local const LogFields* innermost = nullptr;

  JsonObject fields_;
  const LogFields* outer_;
};

}  // namespace mortise
