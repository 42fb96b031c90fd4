#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"

namespace mortise::serve {

/// docs/serving.md describes each.
struct Settings {
  std::vector<std::string> agents;     ///< the manifests' files
  std::vector<std::string> overrides;  ///< for each of them
  std::optional<std::string> tokens;   ///< a file
  std::string listen = "127.0.0.1:8080";

  std::size_t max_runs = 1000;
  std::size_t max_body = 8 * mebibyte;
  Duration client_timeout = std::chrono::seconds(30);
  Duration drain = std::chrono::seconds(20);
  std::optional<Duration> keep;
  Duration outage_patience = std::chrono::hours(1);
  std::optional<std::string> webhook;  ///< a URL
};

}  // namespace mortise::serve
