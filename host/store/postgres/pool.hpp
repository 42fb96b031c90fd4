#pragma once

#include <condition_variable>
#include <mutex>

#include "store/postgres/connection.hpp"

namespace mortise::store::postgres {

/// Connections that are made as needed, up to a number, and shared by any number of threads.
class Pool {
 public:
  Pool(std::string url, std::size_t size) : url_(std::move(url)), free_slots_(size) {}

  /// Waits for a connection, and then for the result, each for at most `timeout`.
  Rows run(const Statement& statement, Duration timeout = default_timeout);

 private:
  class Loan;

  std::string url_;

  std::mutex mutex_;
  std::condition_variable returned_;
  std::size_t free_slots_;        // guarded by mutex_
  std::vector<Connection> idle_;  // likewise
};

}  // namespace mortise::store::postgres
