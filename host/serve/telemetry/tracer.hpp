// Sending spans to an OpenTelemetry collector, over HTTP.
#pragma once

#include <optional>
#include <string>

#include <mortise/json.hpp>

#include "serve/telemetry/otlp.hpp"
#include "serve/telemetry/outbox.hpp"
#include "store/store.hpp"

namespace mortise::serve {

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

  void send(Span span);

 private:
  void readSampler();

  const OtlpEncoding* encoding_ = nullptr;
  double sampled_share_ = 1;
  bool obeys_parent_ = true;
  bool takes_content_ = false;
  std::optional<Outbox> spans_;
};

}  // namespace mortise::serve
