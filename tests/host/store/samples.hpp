// Short ways to fill a store and to look into it.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "base/concurrency/cancellation.hpp"
#include "store/store.hpp"
#include "support/waiting.hpp"

namespace mortise::store {

using test::eventually;

using Strings = std::vector<std::string>;

inline constexpr std::size_t everything = std::numeric_limits<std::size_t>::max();

inline std::vector<Entry> entriesOf(const Strings& bodies) {
  std::vector<Entry> entries;
  entries.reserve(bodies.size());
  for (const std::string& body : bodies) entries.push_back({"1", "reply", body, now()});
  return entries;
}

inline void append(Claim& claim, const Strings& bodies) {
  claim.append(entriesOf(bodies), Durability::process);
}

inline void addRun(Store& store, const NewRun& run, Status status) {
  store.create(run)->release(status, "{}");
}

/// Returns false only if the stop never comes.
inline bool awaitStop(std::stop_token token) {
  return !Cancellation{std::move(token)}.sleep(std::chrono::seconds(30));
}

inline bool awaitStatus(Store& store, const std::string& id, Status status) {
  return eventually([&] { return store.find(id)->status == status; });
}

/// Whether a watch on the run hears of `change`.
inline bool isTold(Store& store, const std::string& id, const std::function<void()>& change) {
  std::stop_source told;
  const Watch watch = store.watch(id, [&] { told.request_stop(); });
  change();
  return awaitStop(told.get_token());
}

template <typename Items, typename Field>
Strings each(const Items& items, Field field) {
  Strings values;
  for (const auto& item : items) values.push_back(item.*field);
  return values;
}

inline Strings bodiesOf(Store& store, const std::string& id) {
  return each(store.entries(id), &Entry::body);
}

inline Strings idsOf(Store& store, const RunFilter& filter = {}, std::size_t most = everything) {
  return each(store.list(filter, most), &RunRecord::id);
}

}  // namespace mortise::store
