#pragma once

#include <array>
#include <string>

#include <boost/describe.hpp>

namespace mortise::manifest {

/// Which plugin this is, exactly. Runs store it.
struct Release {
  static constexpr std::array required{"name"};

  std::string name;
  std::string version;
  std::string sha256;  ///< empty if it is bundled, or its folder is too large to read at each start

  auto operator<=>(const Release&) const = default;
};
BOOST_DESCRIBE_STRUCT(Release, (), (name, version, sha256))

/// Such as "shop 1.2.0 sha256:9f86...".
inline std::string describe(const Release& release) {
  const auto& [name, version, sha256] = release;
  return name + (version.empty() ? "" : ' ' + version) +
         (sha256.empty() ? "" : " sha256:" + sha256);
}

}  // namespace mortise::manifest
