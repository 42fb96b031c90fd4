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

void Handles::add(std::int64_t handle, StoredText text) {
  const std::scoped_lock lock(mutex_);
  latest_ = std::max(latest_, handle);
  texts_.insert_or_assign(model::handleName(handle), std::move(text));
}

std::optional<StoredText> Handles::find(std::string_view id, std::string_view agent) const {
  const std::scoped_lock lock(mutex_);
  const auto found = texts_.find(id);
  if (found == texts_.end() || found->second.agent != agent) return std::nullopt;
  return found->second;
}

std::optional<std::string> Handles::read(const StoredText& text) const {
  if (!text.blob.empty()) return store_.blob(text.run, text.blob);
  for (const store::Entry& stored : store_.entriesAt(text.run, text.key)) {
    const journal::Record record = journal::toRecord(stored);
    if (const auto* result = record.as<journal::Result>()) return result->text;
  }
  return std::nullopt;
}

}  // namespace mortise::run
