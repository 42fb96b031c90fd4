#pragma once

#include <span>
#include <string>

#include "eval/reports/summary.hpp"

namespace mortise::eval {

/// Accuracy, with its interval, against tokens: an <svg> in which the points are numbered from 1.
/// Its colours come from the page's styles.
std::string plotOf(std::span<const Summary> summaries);

}  // namespace mortise::eval
