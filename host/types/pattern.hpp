#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace mortise::types {

/// A regular expression as JSON Schema means it. Any number of threads may use one.
class Pattern {
 public:
  /// Throws an Error of kind `usage` that says what is wrong with `source`.
  explicit Pattern(std::string source);
  ~Pattern();

  const std::string& source() const { return source_; }

  /// Whether it matches anywhere in `text`. A search that runs out of steps does not match.
  bool matches(std::string_view text) const { return search(text).found; }

  struct Search {
    bool found = false;
    bool gave_up = false;  ///< it ran out of steps or memory, so a match may yet be there
    std::size_t steps = 0;
  };
  Search search(std::string_view text) const;

 private:
  struct Compiled;

  std::string source_;
  std::unique_ptr<Compiled> compiled_;
};

/// The source of a pattern that matches `text` itself.
std::string escapeForPattern(std::string_view text);

}  // namespace mortise::types
