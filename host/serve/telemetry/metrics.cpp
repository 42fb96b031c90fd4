#include "serve/telemetry/metrics.hpp"

#include <array>
#include <cmath>

#include <fmt/format.h>

#include <mortise/text.hpp>

namespace mortise::serve {
namespace {

constexpr std::array bucket_seconds{0.005, 0.025, 0.1,  0.25, 0.5,   1.0,   2.5,
                                    5.0,   10.0,  30.0, 60.0, 120.0, 300.0, HUGE_VAL};

std::string labelText(Labels labels) {
  std::string text;
  for (const auto& [name, value] : labels) {
    const std::string quoted = replaceAll(replaceAll(value, "\\", "\\\\"), "\"", "\\\"");
    text +=
        fmt::format(R"({}{}="{}")", text.empty() ? "" : ",", name, replaceAll(quoted, "\n", "\\n"));
  }
  return text;
}

std::string sample(std::string_view name, std::string_view suffix, std::string_view labels,
                   double value) {
  if (labels.empty()) return fmt::format("mortise_{}{} {}\n", name, suffix, value);
  return fmt::format("mortise_{}{}{{{}}} {}\n", name, suffix, labels, value);
}

std::string histogramSamples(std::string_view name, const std::string& labels, double sum,
                             const std::vector<std::uint64_t>& buckets) {
  std::string text;
  for (std::size_t index = 0; index < buckets.size(); ++index) {
    const double bound = bucket_seconds.at(index);
    const std::string with_bound = fmt::format(R"({}{}le="{}")", labels, labels.empty() ? "" : ",",
                                               std::isinf(bound) ? "+Inf" : fmt::to_string(bound));
    text += sample(name, "_bucket", with_bound, static_cast<double>(buckets[index]));
  }
  return text + sample(name, "_sum", labels, sum) +
         sample(name, "_count", labels, static_cast<double>(buckets.back()));
}

}  // namespace

void Metrics::count(const Metric& counter, Labels labels, double amount) {
  const std::scoped_lock lock(mutex_);
  find(counter, "counter", labels).value += amount;
}

void Metrics::set(const Metric& gauge, Labels labels, double value) {
  const std::scoped_lock lock(mutex_);
  find(gauge, "gauge", labels).value = value;
}

void Metrics::observe(const Metric& histogram, Labels labels, Duration duration) {
  const double seconds = std::chrono::duration<double>(duration).count();
  const std::scoped_lock lock(mutex_);
  Series& series = find(histogram, "histogram", labels);
  series.value += seconds;
  series.buckets.resize(bucket_seconds.size());
  for (std::size_t index = 0; index < bucket_seconds.size(); ++index) {
    if (seconds <= bucket_seconds.at(index)) ++series.buckets[index];
  }
}

std::string Metrics::text() const {
  const std::scoped_lock lock(mutex_);
  std::string text;
  for (const auto& [name, family] : families_) {
    text += fmt::format("# HELP mortise_{0} {1}\n# TYPE mortise_{0} {2}\n", name, family.help,
                        family.type);
    for (const auto& [labels, series] : family.series) {
      text += series.buckets.empty() ? sample(name, "", labels, series.value)
                                     : histogramSamples(name, labels, series.value, series.buckets);
    }
  }
  return text;
}

Metrics::Series& Metrics::find(const Metric& metric, std::string_view type, Labels labels) {
  const auto family = families_.try_emplace(metric.name, Family{metric.help, type}).first;
  return family->second.series[labelText(labels)];
}

}  // namespace mortise::serve
