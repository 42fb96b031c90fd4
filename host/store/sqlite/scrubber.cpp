// The layout is that of "Database File Format", section 1.6, at sqlite.org.
#include "store/sqlite/scrubber.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

namespace mortise::store::sqlite {
namespace {

constexpr std::size_t largest_page = 65'536;

/// The methods of a file, with ours for writing. SQLite sees only the base.
struct ScrubbingMethods : sqlite3_io_methods {
  const sqlite3_io_methods* original;
};

/// The bytes between the pointers to the page's cells and the cells. None if it is no page of a
/// tree.
std::span<unsigned char> unusedPartOf(std::span<unsigned char> page) {
  const bool is_interior = page[0] == 2 || page[0] == 5;
  const bool is_leaf = page[0] == 10 || page[0] == 13;
  if (!is_interior && !is_leaf) return {};
  const auto number_at = [&](std::size_t at) { return std::size_t{page[at]} * 256 + page[at + 1]; };
  const std::size_t begin = (is_interior ? 12 : 8) + 2 * number_at(3);
  const std::size_t end = number_at(5) == 0 ? largest_page : number_at(5);
  return begin < end && end <= page.size() ? page.subspan(begin, end - begin)
                                           : std::span<unsigned char>();
}

int writeScrubbed(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
  const sqlite3_io_methods& original =
      *static_cast<const ScrubbingMethods*>(file->pMethods)->original;
  sqlite3_int64 file_size = 0;
  // The first page begins with the file's header, and holds only the schema.
  const bool is_plain_page =
      size >= 512 && std::cmp_less_equal(size, largest_page) && offset > 0 && offset % size == 0 &&
      original.xFileSize(file, &file_size) == SQLITE_OK && file_size / size < max_scrubbed_pages;
  if (!is_plain_page) return original.xWrite(file, bytes, size, offset);

  std::array<unsigned char, largest_page> copy;
  std::copy_n(static_cast<const unsigned char*>(bytes), size, copy.begin());
  std::ranges::fill(unusedPartOf(std::span(copy).first(static_cast<std::size_t>(size))), 0);
  return original.xWrite(file, copy.data(), size, offset);
}

}  // namespace

void scrubWritesTo(sqlite3_file& file) {
  static const ScrubbingMethods methods = [&] {
    ScrubbingMethods ours{*file.pMethods, file.pMethods};
    ours.xWrite = writeScrubbed;
    return ours;
  }();
  // Every store is opened in the same way, unless the program has changed SQLite's default since.
  if (file.pMethods == methods.original) file.pMethods = &methods;
}

bool isScrubbed(const sqlite3_file& file) {
  return file.pMethods->xWrite == writeScrubbed;
}

}  // namespace mortise::store::sqlite
