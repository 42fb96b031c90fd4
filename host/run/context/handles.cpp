#include "run/context/handles.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "journal/record.hpp"
#include "model/transcript/step.hpp"

namespace mortise::run {

std::int64_t Handles::take(std::size_t count) {
  const std::scoped_lock lock(mutex_);
  return std::exchange(latest_, latest_ + static_cast<std::int64_t>(count)) + 1;
}

void Handles::skipPast(std::int64_t handle) {
  const std::scoped_lock lock(mutex_);
  latest_ = std::max(latest_, handle);
}

void Handles::add(std::int64_t handle, Referent referent) {
  const std::scoped_lock lock(mutex_);
  latest_ = std::max(latest_, handle);
  referents_.insert_or_assign(model::handleName(handle), std::move(referent));
}

std::optional<Referent> Handles::find(std::string_view id, std::string_view agent) const {
  const std::scoped_lock lock(mutex_);
  const auto found = referents_.find(id);
  if (found == referents_.end() || found->second.agent != agent) return std::nullopt;
  return found->second;
}

std::optional<std::string> Handles::read(const Referent& referent) const {
  if (!referent.blob.empty()) return store_.blob(referent.run, referent.blob);
  for (const store::Entry& stored : store_.entriesAt(referent.run, referent.key)) {
    const journal::Record record = journal::toRecord(stored);
    if (const auto* result = record.as<journal::Result>()) return result->text;
  }
  return std::nullopt;
}

}  // namespace mortise::run
