// When SQLite moves rows between pages, it leaves copies of them in the unused middle of the old
// page, where no later DELETE looks. So that part is zeroed whenever a page is written to the
// database, and forgetting a run need not rebuild the file.
#pragma once

#include <cstdint>

#include <sqlite3.h>

namespace mortise::store::sqlite {

/// A page of a tree is known by its first byte. Any other page begins with a page's number, whose
/// first byte is 0 or 1 as long as the file has under twice so many pages. Past this, none is
/// scrubbed.
inline constexpr std::int64_t max_scrubbed_pages = std::int64_t{1} << 24;

/// From now on, each page that is written to `file` is scrubbed. It must be the main file of a
/// database that has no `auto_vacuum`, whose pages could be taken for those of a tree.
void scrubWritesTo(sqlite3_file& file);

bool isScrubbed(const sqlite3_file& file);

}  // namespace mortise::store::sqlite
