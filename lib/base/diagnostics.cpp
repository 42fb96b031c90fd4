#include "base/diagnostics.hpp"

#include <algorithm>
#include <set>

#include <mortise/text.hpp>

#include "base/error.hpp"

namespace mortise {

std::string describe(const Diagnostic& diagnostic) {
  const auto& [file, line, column] = diagnostic.place;
  if (line == 0) return fmt::format("{}: {}", file, diagnostic.message);
  return fmt::format("{}:{}:{}: {}", file, line, column, diagnostic.message);
}

std::vector<Diagnostic> Diagnostics::sorted() const {
  std::vector<Diagnostic> sorted;
  std::set<Diagnostic> seen;
  for (const Diagnostic& diagnostic : all_) {
    if (seen.insert(diagnostic).second) sorted.push_back(diagnostic);
  }
  std::ranges::stable_sort(sorted, {}, &Diagnostic::place);
  return sorted;
}

void Diagnostics::throwIfAny() const {
  if (empty()) return;
  std::vector<std::string> lines;
  for (const Diagnostic& diagnostic : sorted()) lines.push_back(describe(diagnostic));
  throw Error(ErrorKind::manifest, "{}", join(lines, "\n"));
}

}  // namespace mortise
