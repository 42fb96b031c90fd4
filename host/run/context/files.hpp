// The bytes that tools give, which are kept with their run as files.
#pragma once

#include <cstddef>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "journal/record.hpp"
#include "loader/outcome.hpp"

namespace mortise::run {

/// The last part of `given`, as a name that means no other place to a file system, a header or a
/// terminal. It is `fallback` if nothing is left.
std::string plainFileName(std::string_view given, std::string_view fallback);

/// "text/csv" for "Text/CSV; name=a.csv", and "application/octet-stream" for what is no type.
std::string plainMediaType(std::string_view given);

/// Those of a journal, in the order of their ids.
std::vector<journal::File> filesIn(const std::vector<journal::Record>& records);

/// A run's files. Its branches share it.
class Files {
 public:
  explicit Files(const std::vector<journal::Record>& records);

  /// Adds the bytes among `parts` to a result that is about to be recorded.
  void keep(std::span<const loader::Part> parts, journal::Record& result);

  /// Call it with each new entry.
  void count(const journal::Entry& entry);

  std::vector<journal::File> list() const;

 private:
  mutable std::mutex mutex_;  // guards all below
  std::vector<journal::File> files_;
  std::size_t latest_ = 0;  // the number in an id
};

struct FileContents {
  journal::File file;
  std::string bytes;
};

/// Throws an Error of kind `not_found`.
FileContents readFileOfRun(store::Store& store, const std::string& run, std::string_view id);

}  // namespace mortise::run
