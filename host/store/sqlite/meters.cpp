#include "store/sqlite/meters.hpp"

#include "store/rules.hpp"

namespace mortise::store::sqlite {
namespace {

struct MeterRow {
  std::int64_t number = 0;
  std::int64_t total = 0;
};

/// Makes the meter if it is new, and takes off what has expired.
MeterRow freshMeter(Connection& db, std::int64_t run, const std::string& name, std::int64_t time) {
  db.run(
      "INSERT OR IGNORE INTO meters (scope, name, total, expires) "
      "SELECT scope, ?, 0, 0 FROM runs WHERE number = ?",
      name, run);
  MeterRow meter;
  if (Query row = db.query(
          "SELECT number, total - (SELECT coalesce(sum(amount), 0) FROM charges INDEXED BY "
          "charges_by_expiry WHERE meter = number AND charges.expires <= ?) "
          "FROM meters WHERE name = ? AND scope = (SELECT scope FROM runs WHERE number = ?)",
          time, name, run);
      row.next()) {
    meter = {row.integer(0), row.integer(1)};
  }
  db.run("DELETE FROM charges INDEXED BY charges_by_expiry WHERE meter = ? AND expires <= ?",
         meter.number, time);
  return meter;
}

}  // namespace

void insertCharges(Connection& db, std::int64_t run, std::span<const Charge> charges) {
  for (const Charge& charge : charges) {
    const std::int64_t time = storedTime(now());
    const std::int64_t expires = time + charge.lasts.count();
    MeterRow meter = freshMeter(db, run, charge.meter, time);
    if (db.run("INSERT OR IGNORE INTO charges VALUES (?, ?, ?, ?, ?)", meter.number, run,
               charge.key, charge.amount, expires) > 0) {
      meter.total += charge.amount;
      if (meter.total > charge.most) throw OverQuotaError();
    }
    db.run("UPDATE meters SET total = ?, expires = max(expires, ?) WHERE number = ?", meter.total,
           expires, meter.number);
  }
}

MeterReading selectMeter(Connection& db, const std::string& scope, const std::string& meter) {
  Query row = db.query(
      "SELECT total - (SELECT coalesce(sum(amount), 0) FROM charges INDEXED BY charges_by_expiry "
      "                WHERE meter = number AND charges.expires <= ?1), "
      "  (SELECT min(expires) - ?1 FROM charges WHERE meter = number AND charges.expires > ?1) "
      "FROM meters WHERE scope = ?2 AND name = ?3",
      storedTime(now()), scope, meter);
  if (!row.next()) return {};
  return {row.integer(0), Duration(row.integer(1))};
}

void sweepMeters(Connection& db, const std::optional<std::string>& scope) {
  if (scope) db.run("UPDATE meters SET expires = 0 WHERE scope = ?", *scope);
  const std::int64_t time = storedTime(now());
  db.run("DELETE FROM charges WHERE meter IN (SELECT number FROM meters WHERE expires <= ?)", time);
  db.run("DELETE FROM meters WHERE expires <= ?", time);
}

}  // namespace mortise::store::sqlite
