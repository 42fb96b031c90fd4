#include "store/memory_meters.hpp"

namespace mortise::store {

void MemoryMeters::Meter::expire() {
  const auto first_left = by_expiry.upper_bound(now());
  for (auto at = by_expiry.begin(); at != first_left; at = by_expiry.erase(at)) {
    const auto& [payer, amount] = at->second;
    payers.erase(payer);
    total -= amount;
  }
}

void MemoryMeters::charge(const std::string& scope, std::int64_t run,
                          std::span<const Charge> charges) {
  for (const Charge& charge : charges) {
    Meter& meter = meters_[{scope, charge.meter}];
    meter.expire();
    const bool is_new = !meter.payers.contains({run, charge.key});
    if (is_new && meter.total + charge.amount > charge.most) throw OverQuotaError();
  }
  for (const Charge& charge : charges) {
    Meter& meter = meters_[{scope, charge.meter}];
    const auto [payer, is_new] = meter.payers.emplace(run, charge.key);
    if (!is_new) continue;
    meter.total += charge.amount;
    meter.by_expiry.emplace(now() + charge.lasts, std::pair(*payer, charge.amount));
  }
}

MeterReading MemoryMeters::read(const std::string& scope, const std::string& meter) {
  const auto found = meters_.find({scope, meter});
  if (found == meters_.end()) return {};
  found->second.expire();
  const auto& by_expiry = found->second.by_expiry;
  if (by_expiry.empty()) return {};
  return {found->second.total, by_expiry.begin()->first - now()};
}

void MemoryMeters::sweep(const std::optional<std::string>& scope) {
  std::erase_if(meters_, [&, time = now()](const auto& each) {
    const auto& by_expiry = each.second.by_expiry;
    return each.first.first == scope || by_expiry.empty() || by_expiry.rbegin()->first <= time;
  });
}

}  // namespace mortise::store
