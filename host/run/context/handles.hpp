// A handle, such as r7, names a text of which a model may have been shown only a part.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "journal/entries.hpp"
#include "store/store.hpp"

namespace mortise::run {

/// Where the whole text behind a handle is stored, and how far it can be trusted.
struct StoredText {
  std::string run;
  std::string blob;  ///< if empty, the text is that of the result at `key`
  std::string key;
  std::string agent;  ///< the route to the only agent that may read it
  std::vector<std::string> exposed_by;
  bool is_hearsay = false;  ///< a model had a say in it
};

/// The handles of a run and of its conversation. Any number of threads may share one.
class Handles {
 public:
  explicit Handles(store::Store& store) : store_(store) {}

  /// Gives the first of `count` new ones.
  std::int64_t take(std::size_t count = 1);

  /// No handle up to this one is given out from now on.
  void skipPast(std::int64_t handle);

  void add(std::int64_t handle, StoredText text);

  /// `id` is as a model wrote it.
  std::optional<StoredText> find(std::string_view id, std::string_view agent) const;

  /// Nothing if its run has been forgotten.
  std::optional<std::string> read(const StoredText& text) const;

 private:
  store::Store& store_;
  mutable std::mutex mutex_;  // guards all below
  std::int64_t latest_ = 0;
  std::map<std::string, StoredText, std::less<>> texts_;
};

}  // namespace mortise::run
