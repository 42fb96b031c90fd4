#include "serve/telemetry/otlp.hpp"

#include <boost/algorithm/hex.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <protozero/pbf_writer.hpp>

namespace mortise::serve {
namespace {

using protozero::pbf_writer;

constexpr int status_error = 2;
constexpr const char* instrumentation_scope = "mortise";

std::uint64_t nanoseconds(store::Time time) {
  return static_cast<std::uint64_t>(std::chrono::nanoseconds(time.time_since_epoch()).count());
}

JsonObject attributesOf(const Span& span) {
  JsonObject attributes = span.attributes;
  if (!span.error_type.empty()) attributes["error.type"] = span.error_type;
  return attributes;
}

JsonObject anyValue(const Json& value) {
  if (value.is_bool()) return {{"boolValue", value}};
  if (value.is_double()) return {{"doubleValue", value}};
  return {{value.is_number() ? "intValue" : "stringValue", toText(value)}};
}

JsonArray attributeList(const JsonObject& attributes) {
  JsonArray list;
  for (const auto& [key, value] : attributes) {
    list.push_back(JsonObject{{"key", key}, {"value", anyValue(value)}});
  }
  return list;
}

std::string spanAsJson(const Span& span) {
  JsonObject json{{"traceId", span.parent.trace},
                  {"spanId", span.id},
                  {"name", span.name},
                  {"kind", static_cast<int>(span.kind)},
                  {"startTimeUnixNano", std::to_string(nanoseconds(span.start))},
                  {"endTimeUnixNano", std::to_string(nanoseconds(span.end))}};
  if (!span.parent.span.empty()) json["parentSpanId"] = span.parent.span;
  if (!span.error_type.empty()) json["status"] = JsonObject{{"code", status_error}};
  json["attributes"] = attributeList(attributesOf(span));
  return writeJson(json);
}

std::string requestAsJson(const JsonObject& resource, std::span<const std::string> spans) {
  return fmt::format(
      R"({{"resourceSpans":[{{"resource":{{"attributes":{}}},"scopeSpans":[{{"scope":{{"name":"{}"}},)"
      R"("spans":[{}]}}]}}]}})",
      writeJson(attributeList(resource)), instrumentation_scope, fmt::join(spans, ","));
}

// The numbers of the fields are those of opentelemetry-proto's trace.proto and common.proto.

void addAttributes(pbf_writer& message, protozero::pbf_tag_type field,
                   const JsonObject& attributes) {
  for (const auto& [key, value] : attributes) {
    pbf_writer attribute(message, field);
    attribute.add_string(1, key.data(), key.size());
    pbf_writer any(attribute, 2);
    if (value.is_bool()) {
      any.add_bool(2, value.get_bool());
    } else if (value.is_double()) {
      any.add_double(4, value.get_double());
    } else if (value.is_number()) {
      any.add_int64(3, value.to_number<std::int64_t>());
    } else {
      any.add_string(1, toText(value));
    }
  }
}

std::string spanAsProtobuf(const Span& span) {
  std::string bytes;
  pbf_writer message(bytes);
  message.add_bytes(1, boost::algorithm::unhex(span.parent.trace));
  message.add_bytes(2, boost::algorithm::unhex(span.id));
  if (!span.parent.span.empty()) message.add_bytes(4, boost::algorithm::unhex(span.parent.span));
  message.add_string(5, span.name);
  message.add_enum(6, static_cast<int>(span.kind));
  message.add_fixed64(7, nanoseconds(span.start));
  message.add_fixed64(8, nanoseconds(span.end));
  addAttributes(message, 9, attributesOf(span));
  if (!span.error_type.empty()) pbf_writer(message, 15).add_enum(3, status_error);
  return bytes;
}

std::string requestAsProtobuf(const JsonObject& resource, std::span<const std::string> spans) {
  std::string bytes;
  {  // a message's length is written when its writer is destroyed
    pbf_writer request(bytes);
    pbf_writer resource_spans(request, 1);
    {
      pbf_writer own(resource_spans, 1);
      addAttributes(own, 1, resource);
    }
    pbf_writer scope_spans(resource_spans, 2);
    pbf_writer(scope_spans, 1).add_string(1, instrumentation_scope);
    for (const std::string& span : spans) scope_spans.add_message(2, span);
  }
  return bytes;
}

}  // namespace

const OtlpEncoding otlp_json{"application/json", spanAsJson, requestAsJson};
const OtlpEncoding otlp_protobuf{"application/x-protobuf", spanAsProtobuf, requestAsProtobuf};

}  // namespace mortise::serve
