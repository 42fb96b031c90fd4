// libpq, with owners for its handles and a limit on every wait.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <libpq-fe.h>

#include "base/error.hpp"
#include "base/units.hpp"
#include "store/postgres/statement.hpp"

namespace mortise::store::postgres {

inline constexpr Duration default_timeout = std::chrono::seconds(10);

/// The database cannot be reached for now. A statement that was under way may have been committed.
struct DatabaseUnavailableError : Error {
  explicit DatabaseUnavailableError(std::string_view reason);
};

class Rows {
 public:
  explicit Rows(PGresult* result) : result_(result, PQclear) {}

  int size() const { return PQntuples(result_.get()); }
  bool empty() const { return size() == 0; }
  std::string bytes(int row, int column) const;
  std::int64_t integer(int row, int column) const;

  /// Calls `read` with the index of each row, and collects the results.
  template <typename Read>
  auto each(Read read) const {
    std::vector<decltype(read(0))> items;
    items.reserve(static_cast<std::size_t>(size()));
    for (int row = 0; row < size(); ++row) items.push_back(read(row));
    return items;
  }

  /// Throws if the statement failed: a DatabaseUnavailableError if the server is out of reach.
  void check() const;

 private:
  std::unique_ptr<PGresult, decltype(&PQclear)> result_;
};

struct Notification {
  std::string channel;
  std::string payload;
};

/// For one thread at a time. After it has thrown DatabaseUnavailableError, it is of no more use.
class Connection {
 public:
  explicit Connection(const std::string& url);

  /// Outside a transaction a statement commits by itself, so a host that freezes holds no lock.
  Rows run(const Statement& statement, Duration timeout = default_timeout);
  void runScript(const std::string& sql, Duration timeout = default_timeout);

  /// False if the server has hung up meanwhile.
  bool isOpen();

  /// The connection's socket, which becomes readable when notifications arrive.
  int socket() const { return PQsocket(handle_.get()); }
  std::vector<Notification> notifications();

 private:
  Rows finish(Duration timeout);
  void await(short events, Clock::time_point deadline);
  DatabaseUnavailableError unavailable() const {
    return DatabaseUnavailableError(PQerrorMessage(handle_.get()));
  }

  std::unique_ptr<PGconn, decltype(&PQfinish)> handle_;
};

}  // namespace mortise::store::postgres
