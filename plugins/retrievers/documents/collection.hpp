#pragma once

#include <set>
#include <string>
#include <vector>

#include <mortise/instance.hpp>

#include "analyser.hpp"
#include "embeddings.hpp"
#include "index.hpp"
#include "places.hpp"
#include "update.hpp"

namespace mortise::documents {

/// One scope's files with their index, for one thread at a time.
class Collection {
 public:
  /// `settings` must outlive it.
  Collection(const std::filesystem::path& index_file, const Settings& settings);

  const std::filesystem::path& indexFile() { return index_.database().file(); }

  /// Whether its file has been erased since it was opened, as when its scope was forgotten.
  bool isErased() { return index_.isErased(); }

  /// Indexes what has changed, for as long as the call can spare, and then searches.
  std::vector<Hit> search(const std::vector<Root>& roots, const Query& query,
                          const Context& context);

  /// Brings the index wholly up to date, vectors included, and says what it holds.
  std::string build(const std::vector<Root>& roots, const Context& context);

  /// Empties an index that was found to be damaged.
  void discard(const Context& context);

 private:
  struct Refreshed {
    bool complete = true;
    std::size_t files = 0;
    std::size_t changed = 0;
  };

  Refreshed refresh(const std::vector<Root>& roots, const Effort& effort, Retry retry = Retry::no);
  Index::WriteLock lockOrThrow(const Effort& effort);
  std::optional<Meaning> prepareMeaning(const std::string& query, const Context& context);
  std::vector<Hit> findHits(const std::string& query, const std::optional<Meaning>& meaning,
                            std::size_t top);
  void warnOnce(const std::vector<std::string>& warnings, const Context& context);

  Index index_;
  Analyser analyser_;
  const Settings& settings_;
  std::set<std::string> warned_;
  Clock::time_point next_refresh_;
  Clock::time_point next_embedding_;  // later than now while the embedder is taken to be away
};

}  // namespace mortise::documents
