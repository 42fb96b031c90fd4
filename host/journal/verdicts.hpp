// What a policy says of one thing that it is shown.
#pragma once

#include <array>
#include <string>

#include <boost/describe.hpp>

#include "base/names.hpp"
#include "manifest/plugin_manifest.hpp"

namespace mortise::journal {

enum class Ruling { pass, replace, ask, refuse };
constexpr auto namesOf(Ruling /*ruling*/) {
  return enumNames<Ruling>("pass", "replace", "ask", "refuse");
}

struct PolicyVerdict {
  static constexpr std::array required{"policy", "stage", "verdict"};
  std::string policy;
  manifest::Stage stage = manifest::Stage::input;
  Ruling verdict = Ruling::refuse;
  std::string reason;
  bool failed = false;  ///< it gave no verdict, which counts as a refusal
};
BOOST_DESCRIBE_STRUCT(PolicyVerdict, (), (policy, stage, verdict, reason, failed))

}  // namespace mortise::journal
