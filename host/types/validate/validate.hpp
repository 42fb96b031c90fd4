#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "types/type.hpp"

namespace mortise::types {

/// The way from a value to one of its parts.
using Path = std::vector<std::variant<std::string, std::size_t>>;

/// `items[1].sku`; empty for the value itself.
std::string describe(const Path& path);

struct Fault {
  Path path;            ///< of a missing or unknown property, its last step is that name
  std::string message;  ///< "must be at most 90, got 120"; long values are cut
  bool unknown_property = false;
};

/// "temp: must be at most 90, got 120"
std::string describe(const Fault& fault);

struct Faults {
  std::vector<Fault> first;  ///< at most 100 are kept
  std::size_t count = 0;

  bool empty() const { return count == 0; }
};

/// For a model: a line "- ..." for each of the first ten, then how many more there are, all in at
/// most 1,400 bytes and with no last line break.
std::string describe(const Faults& faults);

/// For whom faults are worded. The default is a model that wrote JSON.
struct Audience {
  bool wrote_toml = false;

  /// Gives what to say in place of the value at a path, if that must not be quoted.
  std::function<std::optional<std::string>(const Path&)> conceal;
};

/// Depth and work are bounded: a value that needs too much of either does not fit.
Faults validate(const Type& type, const Json& value, const Audience& audience = {});
bool fits(const Type& type, const Json& value);

/// Adds the default of each absent property, at any depth, to a value that fits. It still fits
/// afterwards: a default that does not, as imported schemas have, is left out. Where an
/// `integer` is wanted, it also turns 2.0 into 2.
void fillDefaults(const Type& type, Json& value);

}  // namespace mortise::types
