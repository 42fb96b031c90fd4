#pragma once

#include <string>
#include <vector>

#include "cli/terminal/console.hpp"

namespace mortise::cli {

using Row = std::vector<std::string>;

/// Prints rows of equal length in columns. The first row is the heading.
void printTable(const std::vector<Row>& rows, const Console& console);

}  // namespace mortise::cli
