#include "serve/telemetry/tracer.hpp"

#include <span>

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/system/file.hpp"
#include "base/version.hpp"
#include "net/retry.hpp"
#include "serve/http/encoding.hpp"

namespace mortise::serve {
namespace {

constexpr std::size_t max_export_bytes = mebibyte;
constexpr int max_export_tries = 3;

std::string otelVariable(const std::string& name) {
  return std::string(trim(environmentVariable("OTEL_" + name).value_or("")));
}

/// The exporter's setting for traces, or else the one for all signals.
std::string exporterVariable(const std::string& name) {
  const std::string own = otelVariable("EXPORTER_OTLP_TRACES_" + name);
  return own.empty() ? otelVariable("EXPORTER_OTLP_" + name) : own;
}

JsonObject resourceAttributes() {
  JsonObject attributes{{"service.name", "mortise"}, {"service.version", version()}};
  for (const auto& [name, value] : readPairs(otelVariable("RESOURCE_ATTRIBUTES"), ',')) {
    attributes[name] = value;
  }
  if (const std::string name = otelVariable("SERVICE_NAME"); !name.empty()) {
    attributes["service.name"] = name;
  }
  return attributes;
}

/// Gives nothing if traces are not wanted.
std::optional<net::Request> collectorRequest() {
  if (equalsIgnoringCase(otelVariable("SDK_DISABLED"), "true")) return std::nullopt;
  if (otelVariable("TRACES_EXPORTER") == "none") return std::nullopt;
  net::Request request{.method = "POST", .url = exporterVariable("ENDPOINT")};
  if (request.url.empty()) return std::nullopt;
  if (exporterVariable("PROTOCOL") == "grpc" || !request.url.starts_with("http")) {
    throw Error(ErrorKind::usage,
                "traces are sent over HTTP, not gRPC; set OTEL_EXPORTER_OTLP_ENDPOINT to a URL "
                "such as http://localhost:4318, and OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf");
  }
  if (otelVariable("EXPORTER_OTLP_TRACES_ENDPOINT").empty()) {
    request.url = net::appendPath(request.url, "/v1/traces");
  }
  request.headers = readPairs(exporterVariable("HEADERS"), ',');
  const auto timeout = parseDuration(exporterVariable("TIMEOUT") + "ms");
  request.patience = timeout > Duration::zero() ? *timeout : std::chrono::seconds(10);
  return request;
}

/// Gives the reason if it did not work.
std::string postToCollector(const net::Request& request) {
  for (int tries = 1;; ++tries) {
    std::string reason;
    bool transient = false;
    net::Response response;
    try {
      response = net::send(request, {});
      if (response.status / 100 == 2) return {};
      reason = fmt::format("the collector answered {}", response.status);
      transient = response.status == 429 || (response.status >= 502 && response.status <= 504);
    } catch (const net::TransferError& error) {
      reason = error.what();
      transient = error.transient();
    }
    const auto delay = net::retryDelay(tries, response.headers);
    if (!transient || !delay || tries == max_export_tries) return reason;
    std::this_thread::sleep_for(*delay);
  }
}

void exportSpans(net::Request request, const OtlpEncoding& encoding, const JsonObject& resource,
                 std::span<const std::string> spans) {
  request.headers.emplace_back("Content-Type", encoding.media_type);
  while (!spans.empty()) {
    std::size_t count = 0;
    for (std::size_t bytes = 0; count < spans.size() && bytes < max_export_bytes; ++count)
      bytes += spans[count].size();
    const std::string body = encoding.request(resource, spans.first(count));
    spans = spans.subspan(count);
    request.body = body;
    const std::string reason = postToCollector(request);
    if (!reason.empty()) logAt(LogLevel::warning, "some spans were lost: {}", reason);
  }
}

bool isHexId(std::string_view text, std::size_t digits) {
  return text.size() == digits && text.find_first_not_of("0123456789abcdef") == std::string::npos &&
         text.find_first_not_of('0') != std::string::npos;
}

}  // namespace

std::string newSpanId() {
  return randomHex().substr(16);
}

Tracer::Tracer() {
  const std::optional<net::Request> request = collectorRequest();
  if (!request) return;
  readSampler();
  const std::string content =
      toLower(otelVariable("INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"));
  takes_content_ = content == "true" || content.starts_with("span");
  encoding_ = exporterVariable("PROTOCOL") == "http/protobuf" ? &otlp_protobuf : &otlp_json;
  const auto deliver = [request, encoding = encoding_, resource = resourceAttributes()](
                           const std::vector<std::string>& spans, std::size_t dropped) {
    if (dropped > 0) logAt(LogLevel::warning, "{} spans were lost: the collector is slow", dropped);
    exportSpans(*request, *encoding, resource, spans);
  };
  spans_.emplace(parseDuration(otelVariable("BSP_SCHEDULE_DELAY") + "ms").value_or(Duration(1000)),
                 deliver);
}

void Tracer::readSampler() {
  const std::string sampler = toLower(otelVariable("TRACES_SAMPLER"));
  obeys_parent_ = sampler.empty() || sampler.starts_with("parentbased_");
  if (sampler.ends_with("always_off")) sampled_share_ = 0;
  const auto share = tryParseJson(otelVariable("TRACES_SAMPLER_ARG"));
  if (sampler.ends_with("traceidratio") && share && share->is_number()) {
    sampled_share_ = share->to_number<double>();
  }
}

std::optional<SpanParent> Tracer::parentFor(std::string_view run,
                                            std::string_view traceparent) const {
  if (!spans_) return std::nullopt;
  const std::vector<std::string_view> parts = split(traceparent, '-');
  const bool has_parent =
      parts.size() >= 4 && isHexId(parts[1], 32) && isHexId(parts[2], 16) && parts[3].size() == 2;
  const SpanParent parent = has_parent ? SpanParent{std::string(parts[1]), std::string(parts[2])}
                                       : SpanParent{digest(run)};
  // The draw comes from the trace's id, so every replica makes the same choice.
  const double draw =
      static_cast<double>(std::stoul(parent.trace.substr(24), nullptr, 16)) / 0x1p32;
  // The lowest bit of the flags means "sampled", so their last hex digit is then odd.
  const bool sampled = has_parent && obeys_parent_
                           ? parts[3].find_first_of("13579bdf", 1) != std::string::npos
                           : draw < sampled_share_;
  return sampled ? std::optional(parent) : std::nullopt;
}

void Tracer::send(Span span) {
  if (span.id.empty()) span.id = newSpanId();
  spans_->post(encoding_->span(span));
}

}  // namespace mortise::serve
