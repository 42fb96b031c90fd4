// The SQL for quotas. Functions that write must be called in a transaction.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "store/sqlite/connection.hpp"
#include "store/store.hpp"

namespace mortise::store::sqlite {

/// Charges the scope of the run with this number. After an OverQuotaError, the caller must roll
/// back.
void insertCharges(Connection& db, std::int64_t run, std::span<const Charge> charges);

MeterReading selectMeter(Connection& db, const std::string& scope, const std::string& meter);

/// Deletes the meters whose charges have all expired, and all those of `scope`.
void sweepMeters(Connection& db, const std::optional<std::string>& scope);

}  // namespace mortise::store::sqlite
