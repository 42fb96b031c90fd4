// What a call can wait for, and what can be decided about it.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/json_codec.hpp"

namespace mortise::journal {

enum class PendingKind { approval, question, external, unknown_outcome };

constexpr auto namesOf(PendingKind /*kind*/) {
  return enumNames<PendingKind>("approval", "question", "external", "unknown_outcome");
}

/// A call that waits for a decision.
struct Pending {
  static constexpr std::array required{"id", "kind", "tool", "arguments"};

  std::string id;  ///< never used twice in a run, so a stale decision cannot hit a later wait
  PendingKind kind = PendingKind::approval;
  std::string tool;
  Json arguments;  ///< exactly what would run, but for values from the environment
  std::string question;
  std::string reason;  ///< why the outcome is unknown, or what else whoever decides should know

  std::string expires;  ///< of an approval: when it turns into a denial, as `isoTime` writes it
  /// What the user has said in the conversation since. It is added when a report is read.
  std::vector<std::string> later_turns;
};
BOOST_DESCRIBE_STRUCT(Pending, (),
                      (id, kind, tool, arguments, question, reason, expires, later_turns))

enum class Verdict { approve, deny, edit, answer, result };

constexpr auto namesOf(Verdict /*verdict*/) {
  return enumNames<Verdict>("approve", "deny", "edit", "answer", "result");
}

}  // namespace mortise::journal
