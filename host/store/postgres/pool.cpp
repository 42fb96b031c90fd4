#include "store/postgres/pool.hpp"

#include <optional>

namespace mortise::store::postgres {

/// Holds one of the pool's slots while it lives. It comes with an idle connection, if there is one.
class Pool::Loan {
 public:
  Loan(Pool& pool, Duration timeout) : pool_(pool) {
    std::unique_lock lock(pool_.mutex_);
    if (!pool_.returned_.wait_for(lock, timeout, [this] { return pool_.free_slots_ > 0; })) {
      throw DatabaseUnavailableError("every connection to it is busy");
    }
    --pool_.free_slots_;
    if (pool_.idle_.empty()) return;
    connection = std::move(pool_.idle_.back());
    pool_.idle_.pop_back();
  }

  ~Loan() {
    const std::scoped_lock lock(pool_.mutex_);
    if (connection) pool_.idle_.push_back(std::move(*connection));
    ++pool_.free_slots_;
    pool_.returned_.notify_one();
  }

  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;

  std::optional<Connection> connection;

 private:
  Pool& pool_;
};

Rows Pool::run(const Statement& statement, Duration timeout) {
  Loan loan(*this, timeout);
  try {
    if (!loan.connection || !loan.connection->isOpen()) loan.connection.emplace(url_);
    return loan.connection->run(statement, timeout);
  } catch (const DatabaseUnavailableError&) {
    // A statement may still be under way on it, so the connection must not be used again.
    loan.connection.reset();
    throw;
  }
}

}  // namespace mortise::store::postgres
