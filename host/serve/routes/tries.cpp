#include "serve/routes/tries.hpp"

#include <charconv>

#include "serve/http/encoding.hpp"

namespace mortise::serve {

std::optional<int> retryCountOf(const RequestHead& head) {
  const std::string_view text = head.header("x-stainless-retry-count");
  int count = 0;
  if (std::from_chars(text.begin(), text.end(), count).ec != std::errc()) return std::nullopt;
  return count;
}

Tries::Tries(store::Store& store, std::string_view request)
    : store_(store),
      digest_(digest(request)),
      period_(store::now().time_since_epoch() / retry_window) {}

std::optional<std::string> Tries::latest() const {
  for (const std::int64_t period : {period_, period_ - 1}) {
    for (const store::RunRecord& run :
         store_.list({.id = idOf(period, countIn(period) - 1)}, 1, store::Detail::brief)) {
      if (store::now() - run.created <= retry_window) return run.id;
    }
  }
  return std::nullopt;
}

std::string Tries::next() const {
  return idOf(period_, countIn(period_));
}

std::string Tries::idOf(std::int64_t period, std::int64_t position) const {
  return digest(fmt::format("{} {} {}", digest_, period, position)).substr(16);
}

/// By doubling and then halving, since a load test may send the same words a million times.
std::int64_t Tries::countIn(std::int64_t period) const {
  const auto is_taken = [&](std::int64_t position) {
    return !store_.list({.id = idOf(period, position)}, 1, store::Detail::brief).empty();
  };
  std::int64_t taken = -1;
  std::int64_t vacant = 0;
  for (; is_taken(vacant); vacant = 2 * vacant + 1) taken = vacant;
  while (vacant - taken > 1) {
    const std::int64_t middle = (taken + vacant) / 2;
    (is_taken(middle) ? taken : vacant) = middle;
  }
  return vacant;
}

}  // namespace mortise::serve
