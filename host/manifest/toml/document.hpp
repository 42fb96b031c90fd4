// A manifest while it is being read. This and table.hpp are internal to manifest/.
#pragma once

#include <string_view>

#include <mortise/text.hpp>

#include "manifest/toml/setting.hpp"

namespace mortise::manifest {

struct Document {
  std::string_view text;  ///< must outlive the document
  Diagnostics& diagnostics;
  Setting root;
  std::map<types::Path, Position> quotes;  ///< where each string that comes from `text` opens

  /// Reports "path: message" and marks the part as faulty, unless it already is. So one slip gives
  /// one message, and readers can take a faulty part as absent.
  void report(const types::Path& path, std::string_view message);
  void report(const types::Path& path, std::string_view message, Place place);

  /// Reports all that does not fit `shape`.
  void check(const types::Type& shape);

  /// The place of the byte at `offset` in the string at `path`.
  Place placeInString(const types::Path& path, std::size_t offset) const;
};

/// `path` with one more step.
types::Path below(types::Path path, types::Path::value_type step);

}  // namespace mortise::manifest
