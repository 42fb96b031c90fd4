// Bringing the index into line with the files.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "analyser.hpp"
#include "index.hpp"

namespace mortise::documents {

/// How the files differ from the index.
struct Changes {
  std::vector<std::string> stale;     ///< the names of those that are new, changed or half done
  std::vector<std::int64_t> gone;     ///< the ids of those that are no longer there
  std::vector<std::string> warnings;  ///< that were stored for the rest

  bool none() const { return stale.empty() && gone.empty(); }
};

/// Whether a file that could not be read is stale. Its reader may only have been short of time.
enum class Retry { no, yes };

Changes findChanges(Index& index, const Listing& listing, Retry retry = Retry::no);

/// The caller has the index's lock. Work is committed in batches, and a passage that the index
/// already has is kept, so little is done twice after a stop or an edit. Returns false if `effort`
/// was spent first.
bool applyChanges(Index& index, Analyser& analyser, const Settings& settings,
                  const Listing& listing, const Changes& changes, const Effort& effort);

}  // namespace mortise::documents
