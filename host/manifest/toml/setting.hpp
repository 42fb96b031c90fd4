#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "base/diagnostics.hpp"
#include "types/validate/validate.hpp"

namespace mortise::manifest {

/// A value from a manifest that remembers where each of its parts was written, so that a check
/// made later, against a plugin, can still name the line.
struct Setting {
  Json value = JsonObject();
  std::map<types::Path, Place> places;  ///< of each key and array item; the empty path, the whole

  /// Each string that holds the value of an `${env.NAME}`, as it was written.
  std::map<types::Path, std::string> unexpanded;

  /// The text of each override that was read as TOML but may have been meant as a string.
  std::map<types::Path, std::string> as_text;

  /// The parts whose fault has been reported, so that it is not reported again.
  std::set<types::Path> faulty;

  /// The part at `path`, or null.
  const Json* find(const types::Path& path) const;
  Json* find(const types::Path& path);

  /// The place of the part at `path`, or else of the nearest table or array that holds it.
  Place placeOf(const types::Path& path = {}) const;

  /// The part at `path`, as a setting of its own. If there is none, it is an empty table.
  Setting at(const types::Path& path) const;

  /// The value with each `${env.NAME}` as it was written, which is safe to show and to store.
  Json shown() const;

  /// Whether the part at `path`, or something around it, is `faulty`.
  bool isFaulty(const types::Path& path) const;

  /// Turns overrides into strings where `type` wants that: `--set plugins.shop.config.zip=12345`.
  /// Call it before `check`.
  void suitOverrides(const types::Type& type);

  /// The ways in which the value does not fit, in an operator's words and with no secret in them.
  types::Faults faults(const types::Type& type) const;

  /// Reports each way in which the value does not fit, as "`name`.path: ...", and says if it fits.
  /// A value with a `faulty` part never does.
  bool check(const types::Type& type, std::string_view name, Diagnostics& diagnostics) const;
};

/// Whether `path` is `outer` or leads through it.
bool isWithin(const types::Path& path, const types::Path& outer);

/// A name in a manifest that refers to something elsewhere.
struct Reference {
  std::string name;
  Place place;
};

}  // namespace mortise::manifest
