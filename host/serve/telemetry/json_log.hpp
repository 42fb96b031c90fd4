#pragma once

#include <string_view>

#include "base/log.hpp"
#include "base/log_fields.hpp"
#include "serve/telemetry/outbox.hpp"

namespace mortise::serve {

/// While it lives, the host's log is a JSON object a line on stderr. If nobody reads that, lines
/// are dropped, and nothing waits.
class JsonLog {
 public:
  JsonLog();
  ~JsonLog();

 private:
  Outbox lines_;
};

void logWith(LogLevel level, std::string_view message, JsonObject fields);

}  // namespace mortise::serve
