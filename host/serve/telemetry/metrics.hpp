// Prometheus metrics. No label's value may come from a caller or a model, or there would be no end
// to the series.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"

namespace mortise::serve {

struct Metric {
  std::string_view name;  ///< after "mortise_"
  std::string_view help;
};

using Labels = std::initializer_list<std::pair<std::string_view, std::string_view>>;

/// Any number of threads may use one. A metric is always given to the same one of the three
/// functions, which decides its type.
class Metrics {
 public:
  void count(const Metric& counter, Labels labels, double amount = 1);
  void set(const Metric& gauge, Labels labels, double value);
  void observe(const Metric& histogram, Labels labels, Duration duration);

  /// In Prometheus's text format.
  std::string text() const;

 private:
  struct Series {
    double value = 0;                    ///< of a histogram, the sum
    std::vector<std::uint64_t> buckets;  ///< each counts all up to its bound
  };
  struct Family {
    std::string_view help;
    std::string_view type;
    std::map<std::string, Series> series;  ///< by their labels, as they are written
  };

  Series& find(const Metric& metric, std::string_view type, Labels labels);

  mutable std::mutex mutex_;
  std::map<std::string_view, Family> families_;  // guarded by mutex_
};

}  // namespace mortise::serve
