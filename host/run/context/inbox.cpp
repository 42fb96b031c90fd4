#include "run/context/inbox.hpp"

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "run/run.hpp"

namespace mortise::run {

Inbox::Inbox(Run& run) : run_(run) {
  for (std::string& text : messagesIn(run.journal().records())) add(std::move(text));
}

std::size_t Inbox::collect() {
  return run_.postCount() > size_ ? collectLatest() : size();
}

std::size_t Inbox::collectLatest() {
  if (run_.replaying()) return size_;
  const std::scoped_lock lock(collecting_);
  for (std::string& text : run_.store().posts(run_.handle()->id(), size_)) {
    run_.record({fmt::format("message-{}", size_ + 1), journal::Message{text}});
    add(std::move(text));
  }
  return size_;
}

std::string Inbox::at(std::size_t index) const {
  const std::scoped_lock lock(mutex_);
  return texts_.at(index);
}

void Inbox::noteHeard(std::size_t count) {
  const std::scoped_lock lock(mutex_);
  heard_ = std::max(heard_, count);
}

bool Inbox::hasUnheard() const {
  const std::scoped_lock lock(mutex_);
  return heard_ < texts_.size();
}

void Inbox::add(std::string text) {
  run_.grounds().add(Origin::user, text);
  const std::scoped_lock lock(mutex_);
  texts_.push_back(std::move(text));
  size_ = texts_.size();
}

std::vector<std::string> messagesIn(const std::vector<journal::Record>& records) {
  std::vector<std::string> texts;
  for (const journal::Record& record : records) {
    if (const auto* message = record.as<journal::Message>()) texts.push_back(message->text);
  }
  return texts;
}

}  // namespace mortise::run
