// Finding, making, checking and upgrading a store's file.
#pragma once

#include <filesystem>
#include <memory>

#include "store/sqlite/connection.hpp"
#include "store/sqlite/format.hpp"
#include "store/sqlite/owner_lock.hpp"

namespace mortise::store::sqlite {

struct OpenFile {
  std::unique_ptr<Connection> connection;
  OwnerLock lock;
};

/// Opens a store in the last format of `steps`. Any number of processes may do so at once. If it
/// throws, the file is as it was, and nothing new is beside it.
OpenFile openFile(const std::filesystem::path& location, Migrations steps);

/// Where SQLite keeps the write-ahead log of a database.
std::filesystem::path logOf(const std::filesystem::path& file);

/// Not for a store that this process has open, since closing a file drops SQLite's locks on it.
bool isStoreFile(const std::filesystem::path& file);

}  // namespace mortise::store::sqlite
