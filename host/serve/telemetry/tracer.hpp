// Sending spans to an OpenTelemetry collector, as OTLP's JSON over HTTP.
#pragma once

#include <optional>
#include <string>

#include <mortise/json.hpp>

#include "serve/telemetry/outbox.hpp"
#include "store/store.hpp"

namespace mortise::serve {

/// Where a span belongs.
struct SpanParent {
  std::string trace;
  std::string span;  ///< empty for none
};

struct Span {
  enum class Kind { internal = 1, client = 3 };

  SpanParent parent;
  std::string id;  ///< by default, a new one
  std::string name;
  Kind kind = Kind::internal;
  store::Time start;
  store::Time end;
  JsonObject attributes;
  std::string error_type;  ///< empty if all went well
};

std::string newSpanId();

/// Any number of threads may use one.
class Tracer {
 public:
  /// Reads the OTEL_ variables. With no endpoint among them, nothing is traced. Throws an Error of
  /// kind `usage`.
  Tracer();

  /// Nothing if the run is not to be traced. Without a sound W3C `traceparent`, the trace follows
  /// from the run's id, so it is the same on every replica that works on the run.
  std::optional<SpanParent> parentFor(std::string_view run, std::string_view traceparent) const;

  /// Whether spans may hold what users, models and tools said.
  bool takesContent() const { return takes_content_; }

  void send(const Span& span);

 private:
  void readSampler();

  double sampled_share_ = 1;
  bool obeys_parent_ = true;
  bool takes_content_ = false;
  std::optional<Outbox> spans_;
};

}  // namespace mortise::serve
