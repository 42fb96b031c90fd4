// What an operation gives back, in either direction across the plugin boundary.
#pragma once

#include <string>
#include <vector>

#include <mortise/json.hpp>

namespace mortise::loader {

/// The first six are the ABI's, in its order.
enum class Status {
  ok,
  failed,
  transient,
  fatal,
  unsupported,
  stopped,
  lost,  ///< it started and never answered, so nobody knows what it did
  asks,  ///< it stopped at a question for the user: `{question, state, restarts}`
  busy,  ///< its instance had no room for it, so nothing ran
};

enum class PartKind { text, json, bytes };

struct Part {
  PartKind kind = PartKind::text;
  std::string data;
  std::string media_type;
};

struct Outcome {
  Status status = Status::ok;
  std::vector<Part> parts;
  bool in_doubt =
      false;  ///< it failed in a way that allows another try, but may have had its effect

  static Outcome ofText(std::string text);
  static Outcome ofJson(const Json& value);
  static Outcome failure(Status status, std::string reason);

  bool ok() const { return status == Status::ok; }

  /// All the parts, a line each, as valid UTF-8. Bytes are only named.
  std::string text() const;

  /// The value of the first part, or null if that is not JSON.
  Json json() const;
};

}  // namespace mortise::loader
