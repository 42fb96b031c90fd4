// Faults in users' files, gathered so that all of them can be reported at once.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <fmt/format.h>

namespace mortise {

/// A place in a file, counted from 1. With no line, `file` stands alone: it may then also be
/// something like "--set model.name".
struct Place {
  std::string file;
  std::size_t line = 0;
  std::size_t column = 0;

  auto operator<=>(const Place&) const = default;
};

struct Diagnostic {
  Place place;
  std::string message;

  auto operator<=>(const Diagnostic&) const = default;
};

/// "FILE:LINE:COLUMN: message"
std::string describe(const Diagnostic& diagnostic);

class Diagnostics {
 public:
  template <typename... Args>
  void add(Place place, fmt::format_string<Args...> format, Args&&... args) {
    all_.push_back({std::move(place), fmt::format(format, std::forward<Args>(args)...)});
  }

  bool empty() const { return all_.empty(); }
  std::size_t size() const { return all_.size(); }

  /// In the order of their places, each once.
  std::vector<Diagnostic> sorted() const;

  /// Throws an Error of kind `manifest` with a line for each, unless there are none.
  void throwIfAny() const;

 private:
  std::vector<Diagnostic> all_;
};

}  // namespace mortise
