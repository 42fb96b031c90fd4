#pragma once

#include <string>
#include <vector>

#include "eval/evaluation.hpp"

namespace mortise::eval {

/// A line of `{messages, tools?}`, in the Chat Completions form, for each run that was right. It
/// has the path that worked, without the strategy's own prompts or the calls that were refused.
/// No line is repeated. The steps must have been kept.
std::vector<std::string> trainingDataOf(const Evaluation& evaluation);

}  // namespace mortise::eval
