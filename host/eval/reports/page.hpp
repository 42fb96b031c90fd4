#pragma once

#include <functional>
#include <string>
#include <vector>

#include "eval/evaluation.hpp"

namespace mortise::eval {

struct StepLine {
  std::string_view style;  ///< plain, faint, strong, call, good, bad or waiting
  std::string text;
};

/// Puts an entry of the journal into words.
using Reteller = std::function<std::vector<StepLine>(const run::Record&)>;

/// One HTML page that loads nothing and runs no script. The steps must have been kept.
std::string pageOf(const Evaluation& evaluation, const Reteller& retell);

}  // namespace mortise::eval
