#include "store/postgres/connection.hpp"

#include <array>

#include <poll.h>

#include <mortise/text.hpp>

#include "base/log.hpp"
#include "store/store.hpp"

namespace mortise::store::postgres {
namespace {

constexpr int binary_format = 1;
constexpr std::string_view over_quota_state = "MQ001";  // as the function mortise_charge raises it

/// Overrides the server's defaults, so that a commit is on disk when it returns, a statement sees
/// the latest commits, and the server ends a transaction whose host has frozen. From PostgreSQL 14
/// it also ends a statement whose host has hung up, which would otherwise keep its connection while
/// it waits for a lock.
constexpr const char* session_settings = R"(
SELECT set_config('synchronous_commit', 'on', false)
  WHERE current_setting('synchronous_commit') = 'off';
SET default_transaction_isolation = 'read committed';
SET idle_in_transaction_session_timeout = '10s';
SELECT set_config(name, '1000', false) FROM pg_settings
  WHERE name = 'client_connection_check_interval' AND version() LIKE '%linux%';
)";

PGconn* connectTo(const std::string& url) {
  // The URL comes last, so that its own options override these defaults.
  const std::array<const char*, 7> names{"fallback_application_name",
                                         "connect_timeout",
                                         "tcp_user_timeout",
                                         "keepalives_idle",
                                         "keepalives_interval",
                                         "dbname",
                                         nullptr};
  const std::array<const char*, 7> values{"mortise", "5", "10000", "5", "1", url.c_str(), nullptr};
  return PQconnectdbParams(names.data(), values.data(), 1);
}

void logNotice(void* /*context*/, const char* message) {
  logAt(LogLevel::debug, "PostgreSQL says: {}", trim(message));
}

/// Whether a SQLSTATE means a lost connection (none, or 08), a server that is starting or stopping
/// (57P), or one that is no longer the primary (25006).
bool meansUnavailable(std::string_view state) {
  return state.empty() || state.starts_with("08") || state.starts_with("57P") || state == "25006";
}

}  // namespace

DatabaseUnavailableError::DatabaseUnavailableError(std::string_view reason)
    : Error(ErrorKind::store, "the PostgreSQL store cannot be reached: {}",
            trim(reason.substr(0, reason.find('\n')))) {}

std::string Rows::bytes(int row, int column) const {
  return {PQgetvalue(result_.get(), row, column),
          static_cast<std::size_t>(PQgetlength(result_.get(), row, column))};
}

std::int64_t Rows::integer(int row, int column) const {
  std::uint64_t number = 0;
  for (const char byte : bytes(row, column))
    number = number << 8U | static_cast<std::uint8_t>(byte);
  return static_cast<std::int64_t>(number);
}

void Rows::check() const {
  const ExecStatusType status = PQresultStatus(result_.get());
  if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK) return;
  const char* state = PQresultErrorField(result_.get(), PG_DIAG_SQLSTATE);
  if (meansUnavailable(state ? state : ""))
    throw DatabaseUnavailableError(PQresultErrorMessage(result_.get()));
  if (state == over_quota_state) throw OverQuotaError();
  throw Error(ErrorKind::store, "the PostgreSQL store refused: {}",
              PQresultErrorField(result_.get(), PG_DIAG_MESSAGE_PRIMARY));
}

Connection::Connection(const std::string& url) : handle_(connectTo(url), PQfinish) {
  if (PQstatus(handle_.get()) != CONNECTION_OK) throw unavailable();
  PQsetNoticeProcessor(handle_.get(), logNotice, nullptr);
  if (PQsetnonblocking(handle_.get(), 1) != 0) throw unavailable();
  runScript(session_settings);
}

Rows Connection::run(const Statement& statement, Duration timeout) {
  std::vector<Oid> types;
  std::vector<const char*> starts;
  std::vector<int> sizes;
  for (const Statement::Value& value : statement.values) {
    types.push_back(value.type);
    starts.push_back(value.bytes.data());
    sizes.push_back(static_cast<int>(value.bytes.size()));
  }
  const std::vector<int> formats(types.size(), binary_format);
  if (!PQsendQueryParams(handle_.get(), statement.sql.c_str(), static_cast<int>(types.size()),
                         types.data(), starts.data(), sizes.data(), formats.data(),
                         binary_format)) {
    throw unavailable();
  }
  return finish(timeout);
}

void Connection::runScript(const std::string& sql, Duration timeout) {
  if (!PQsendQuery(handle_.get(), sql.c_str())) throw unavailable();
  finish(timeout);
}

bool Connection::isOpen() {
  pollfd ready{.fd = socket(), .events = POLLIN};
  while (::poll(&ready, 1, 0) > 0) {
    if (!PQconsumeInput(handle_.get())) return false;
  }
  return PQstatus(handle_.get()) == CONNECTION_OK;
}

std::vector<Notification> Connection::notifications() {
  if (!PQconsumeInput(handle_.get())) throw unavailable();
  std::vector<Notification> all;
  using Notify = std::unique_ptr<PGnotify, decltype(&PQfreemem)>;
  while (const Notify next{PQnotifies(handle_.get()), PQfreemem}) {
    all.push_back({next->relname, next->extra});
  }
  return all;
}

/// Sends what is queued, and waits for all results. Only the last is checked, since a script stops
/// at its first failure, and a failed commit is reported last.
Rows Connection::finish(Duration timeout) {
  const auto deadline = Clock::now() + timeout;
  for (int unsent = PQflush(handle_.get()); unsent != 0; unsent = PQflush(handle_.get())) {
    if (unsent < 0) throw unavailable();
    await(POLLIN | POLLOUT, deadline);
  }
  Rows last(nullptr);
  for (;;) {
    while (PQisBusy(handle_.get())) await(POLLIN, deadline);
    PGresult* next = PQgetResult(handle_.get());
    if (!next) break;
    last = Rows(next);
  }
  last.check();
  return last;
}

void Connection::await(short events, Clock::time_point deadline) {
  const Duration left = std::chrono::ceil<Duration>(deadline - Clock::now());
  pollfd ready{.fd = socket(), .events = events};
  if (::poll(&ready, 1, static_cast<int>(std::max(left, Duration()).count())) == 0) {
    throw DatabaseUnavailableError("it does not answer");
  }
  if (!PQconsumeInput(handle_.get())) throw unavailable();
}

}  // namespace mortise::store::postgres
