#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/apis/quirks.hpp"
#include "types/type.hpp"

namespace mortise::model {

/// The tools on offer in a request. Each rendering is made once, when first needed, so keep a
/// toolset for as long as it is used. Any number of threads may share one.
class Toolset {
 public:
  explicit Toolset(std::vector<types::Signature> signatures);

  const std::vector<types::Signature>& signatures() const { return signatures_; }

  /// The `tools` of a Chat Completions request.
  const std::string& chatJson() const;

  /// `namespace functions { ... }`
  const std::string& typescript() const;

  using Renderer = std::string (*)(const Toolset&, Quirks);

  /// What `render` makes of these tools. The text is cached, and lives as long as the toolset.
  const std::string& rendered(Renderer render, Quirks quirks = {}) const;

 private:
  struct Cache;

  std::vector<types::Signature> signatures_;
  std::shared_ptr<Cache> cache_;  // copies may share it, since the signatures never change
};

}  // namespace mortise::model
