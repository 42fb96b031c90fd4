#pragma once

#include <cstdint>
#include <filesystem>

#include "base/system/descriptor.hpp"

namespace mortise::store::sqlite {

/// A host's proof of life: a lock on one byte of a file beside the database, which the kernel frees
/// when the host dies. The byte's offset is the host's number, and is never used again.
///
/// The lock belongs to the open file and not to the process, so two stores in one process are two
/// hosts. No program that the host starts inherits it.
class OwnerLock {
 public:
  static std::filesystem::path fileFor(const std::filesystem::path& database);

  explicit OwnerLock(const std::filesystem::path& database);

  /// Above 0.
  std::int64_t number() const { return number_; }

  /// Whether the host with that number is alive. Any thread may ask.
  bool isAlive(std::int64_t owner) const;

 private:
  std::filesystem::path path_;
  Descriptor file_;
  std::int64_t number_ = 0;
};

}  // namespace mortise::store::sqlite
