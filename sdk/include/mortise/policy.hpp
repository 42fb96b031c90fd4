// Policies: rules in code, which the host asks at the stages of a run. docs/policies.md has them.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mortise/json.hpp>

namespace mortise::policy {

enum class Stage {
  input,   ///< what a person wrote, before it is stored
  call,    ///< once its arguments are valid
  result,  ///< of a tool or a search, or its error
  reply,   ///< any text of a model
  answer,  ///< of the run
};

/// What a policy is shown.
struct Subject {
  Stage stage = Stage::input;
  Json value;        ///< a string, unless it is a typed result or answer; null for a call
  std::string text;  ///< the same as text
  std::string tool;  ///< of a call or a result, as are the next three
  std::string effect;
  Json arguments;
  bool failed = false;                  ///< the value is the tool's error
  std::vector<std::string> exposed_by;  ///< the untrusted sources read before a call or an answer
};

class Verdict {
 public:
  static Verdict pass() { return Verdict({{"verdict", "pass"}}); }

  /// The model, or for an input the user, is told the reason. It is stored too.
  static Verdict refuse(std::string_view reason) {
    return Verdict({{"verdict", "refuse"}, {"reason", reason}});
  }

  /// Only for a call, which then waits for a person.
  static Verdict ask(std::string_view reason) {
    return Verdict({{"verdict", "ask"}, {"reason", reason}});
  }

  /// For anything but a call.
  static Verdict replace(const Json& value) {
    return Verdict({{"verdict", "replace"}, {"value", value}});
  }

  const JsonObject& json() const { return json_; }

 private:
  explicit Verdict(JsonObject json) : json_(std::move(json)) {}

  JsonObject json_;
};

}  // namespace mortise::policy
