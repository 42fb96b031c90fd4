#include "store/postgres/pool.hpp"

namespace mortise::store::postgres {

/// A place in the pool, and the connection that it brings, if one was idle.
class Pool::Loan {
 public:
  Loan(Pool& pool, Duration patience) : pool_(pool) {
    std::unique_lock lock(pool_.mutex_);
    if (!pool_.returned_.wait_for(lock, patience, [this] { return pool_.free_places_ > 0; })) {
      throw DatabaseUnavailableError("every connection to it is busy");
    }
    --pool_.free_places_;
    if (pool_.idle_.empty()) return;
    connection = std::move(pool_.idle_.back());
    pool_.idle_.pop_back();
  }

  ~Loan() {
    const std::scoped_lock lock(pool_.mutex_);
    if (connection) pool_.idle_.push_back(std::move(*connection));
    ++pool_.free_places_;
    pool_.returned_.notify_one();
  }

  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;

  std::optional<Connection> connection;

 private:
  Pool& pool_;
};

Rows Pool::run(const Statement& statement, Duration patience) {
  Loan loan(*this, patience);
  try {
    if (!loan.connection || !loan.connection->isOpen()) loan.connection.emplace(url_);
    return loan.connection->run(statement, patience);
  } catch (const DatabaseUnavailableError&) {
    loan.connection.reset();
    throw;
  }
}

}  // namespace mortise::store::postgres
