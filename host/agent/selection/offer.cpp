#include "agent/selection/offer.hpp"

#include <algorithm>

namespace mortise::agent {
namespace {

std::vector<types::Signature> signaturesOf(const std::vector<const Tool*>& tools) {
  std::vector<types::Signature> signatures;
  signatures.reserve(tools.size());
  for (const Tool* tool : tools) signatures.push_back(tool->signature);
  return signatures;
}

std::string listingOf(const std::vector<const Tool*>& tools) {
  JsonArray listing;
  for (const Tool* tool : tools) {
    listing.push_back(JsonObject{{"name", tool->name()},
                                 {"description", tool->signature.description},
                                 {"effect", manifest::nameOf(tool->effect)}});
  }
  return writeJson(listing);
}

}  // namespace

Offer::Offer(std::vector<const Tool*> tools, const Offer* whole)
    : tools_(std::move(tools)),
      whole_(whole),
      toolset_(signaturesOf(tools_)),
      listing_(listingOf(tools_)) {}

const Tool* Offer::find(std::string_view name) const {
  const auto found = std::ranges::find(tools_, name, &Tool::name);
  return found == tools_.end() ? nullptr : *found;
}

const Offer& Offer::withReader() const {
  if (find(readerTool().name())) return *this;
  std::call_once(extended_, [this] {
    std::vector<const Tool*> tools = tools_;
    tools.push_back(&readerTool());
    with_reader_ = std::make_unique<const Offer>(std::move(tools), &whole());
  });
  return *with_reader_;
}

bool Offer::needsSelection() const {
  return whole_ == nullptr && !tools_.empty() && tools_.back()->kind == ToolKind::finder;
}

std::vector<std::string> Offer::names() const {
  std::vector<std::string> names;
  names.reserve(tools_.size());
  for (const Tool* tool : tools_) names.push_back(tool->name());
  return names;
}

}  // namespace mortise::agent
