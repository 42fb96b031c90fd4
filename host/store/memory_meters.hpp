#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "store/store.hpp"

namespace mortise::store {

/// The meters of the store in memory. It has no lock of its own.
class MemoryMeters {
 public:
  /// Makes all of the charges, or throws an OverQuotaError. `run` is a run's number.
  void charge(const std::string& scope, std::int64_t run, std::span<const Charge> charges);
  MeterReading read(const std::string& scope, const std::string& meter);

  /// Drops the meters whose charges have all expired, and all those of `scope`.
  void sweep(const std::optional<std::string>& scope);

 private:
  using Payer = std::pair<std::int64_t, std::string>;  // a run's number, and the charge's key

  struct Meter {
    std::int64_t total = 0;
    std::set<Payer> payers;
    std::multimap<Time, std::pair<Payer, std::int64_t>> by_expiry;

    void expire();
  };

  std::map<std::pair<std::string, std::string>, Meter> meters_;  // by scope and name
};

}  // namespace mortise::store
