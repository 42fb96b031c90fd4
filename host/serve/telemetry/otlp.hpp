// Spans, in the two encodings of OpenTelemetry's protocol.
#pragma once

#include <span>
#include <string>

#include <mortise/json.hpp>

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

struct OtlpEncoding {
  std::string_view media_type;

  /// The span has its id.
  std::string (*span)(const Span& span);

  /// The body of a request, with `spans` as the above gave them.
  std::string (*request)(const JsonObject& resource, std::span<const std::string> spans);
};

extern const OtlpEncoding otlp_json;
extern const OtlpEncoding otlp_protobuf;

}  // namespace mortise::serve
