#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "agent/tool.hpp"
#include "model/toolset.hpp"

namespace mortise::agent {

/// A choice of tools that may be called, with their renderings. It never changes.
class Offer {
 public:
  /// `whole` is what they were selected from, if they were.
  explicit Offer(std::vector<const Tool*> tools, const Offer* whole = nullptr);

  const std::vector<const Tool*>& tools() const { return tools_; }
  const Tool* find(std::string_view name) const;
  std::vector<std::string> names() const;

  const Offer& whole() const { return whole_ != nullptr ? *whole_ : *this; }

  /// Whether there are too many for a model. Then `findTools` is the last of them.
  bool needsSelection() const;

  /// The same and `readResult`, unless one of them has that name. It lives as long as this.
  const Offer& withReader() const;

  const model::Toolset& toolset() const { return toolset_; }

  /// The `tools` of a strategy's input, as JSON.
  const std::string& listing() const { return listing_; }

 private:
  std::vector<const Tool*> tools_;
  const Offer* whole_;
  model::Toolset toolset_;
  std::string listing_;
  mutable std::once_flag extended_;
  mutable std::unique_ptr<const Offer> with_reader_;
};

/// Keeps one Offer for each choice of tools, so that each is rendered once. Any number of threads
/// may use it.
class OfferCache {
 public:
  const Offer& get(const std::vector<const Tool*>& tools) {
    const std::scoped_lock lock(mutex_);
    return offers_.try_emplace(tools, tools).first->second;
  }

 private:
  std::mutex mutex_;
  std::map<std::vector<const Tool*>, Offer> offers_;  // guarded by mutex_
};

}  // namespace mortise::agent
