#include "run/policy/quotas.hpp"

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "types/validate/validate.hpp"

namespace mortise::run {
namespace {

/// Meters are whole numbers, so that 0.1 and 0.2 come to exactly 0.3. The amount is capped at twice
/// the largest quota, which no meter can overflow on.
std::int64_t inMillionths(double amount) {
  if (amount <= 0) return 0;
  return std::max<std::int64_t>(std::llround(std::min(amount, 2e9) * 1e6), 1);
}

std::string meterName(std::string_view agent, std::string_view tool, std::string_view unit) {
  return writeJson(JsonArray{agent, tool, unit});
}

}  // namespace

ScopeLimitError::ScopeLimitError(std::string_view limit, Duration per, Duration wait)
    : Error(ErrorKind::limit,
            "this scope has used up limits.per_scope.{} for {}; try again in {}, or raise it",
            limit, formatDuration(per), formatDuration(wait > Duration() ? wait : per)),
      retry_after(wait > Duration() ? wait : per) {}

std::unique_ptr<store::Claim> Quotas::create(const store::NewRun& run,
                                             const manifest::ScopeLimits& limits) const {
  checkSpending(limits);
  if (!limits.runs) return store_.create(run);
  const store::Charge charge{.meter = meterName(agent_, "", "runs"),
                             .amount = 1,
                             .most = *limits.runs,
                             .lasts = limits.per};
  try {
    return store_.create(run, {&charge, 1});
  } catch (const store::OverQuotaError&) {
    throw ScopeLimitError("runs", limits.per, store_.readMeter(scope_, charge.meter).falls_in);
  }
}

void Quotas::checkSpending(const manifest::ScopeLimits& limits) const {
  const auto check = [&](std::string_view unit, std::int64_t most) {
    const auto [total, falls_in] = store_.readMeter(scope_, meterName(agent_, "", unit));
    if (total >= most) throw ScopeLimitError(unit, limits.per, falls_in);
  };
  if (limits.tokens) check("tokens", *limits.tokens);
  if (limits.cost) check("cost", inMillionths(*limits.cost));
}

std::vector<store::Charge> Quotas::chargesFor(const model::Usage& usage,
                                              const manifest::ScopeLimits& limits) const {
  std::vector<store::Charge> charges;
  const auto add = [&](std::string_view unit, std::int64_t amount) {
    // Replies that were sent back share a key of the journal, and each of them counts.
    charges.push_back({.meter = meterName(agent_, "", unit),
                       .key = randomId(12),
                       .amount = amount,
                       .lasts = limits.per});
  };
  if (limits.tokens) add("tokens", usage.input_tokens + usage.output_tokens);
  if (limits.cost) add("cost", inMillionths(usage.cost));
  return charges;
}

bool Quotas::hasRoomFor(const store::Charge& charge) const {
  return store_.readMeter(scope_, charge.meter).total + charge.amount <= charge.most;
}

std::optional<store::Charge> shareOf(std::string_view agent, const agent::Tool& tool,
                                     Json arguments) {
  if (!tool.quota) return std::nullopt;
  const manifest::Quota& quota = *tool.quota;
  types::fillDefaults(*tool.parameters, arguments);
  const double amount = quota.sum ? numberField(arguments, quota.sum->name).value_or(0) : 1;
  if (amount <= 0) return std::nullopt;
  return store::Charge{.meter = meterName(agent, tool.name(), quota.summed()),
                       .amount = inMillionths(amount),
                       .most = inMillionths(quota.max),
                       .lasts = quota.per};
}

}  // namespace mortise::run
