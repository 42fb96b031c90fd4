#include "model/toolset.hpp"

#include <map>
#include <mutex>

#include "model/apis/chat.hpp"
#include "types/print/print.hpp"

namespace mortise::model {

struct Toolset::Cache {
  std::mutex mutex;
  std::map<std::pair<Renderer, Quirks>, std::string>
      texts;  // guarded by mutex; none is ever changed or removed
};

Toolset::Toolset(std::vector<types::Signature> signatures)
    : signatures_(std::move(signatures)), cache_(std::make_shared<Cache>()) {}

const std::string& Toolset::chatJson() const {
  return rendered(encodeChatTools);
}

const std::string& Toolset::typescript() const {
  return rendered([](const Toolset& tools, Quirks /*quirks*/) {
    return types::printNamespace(tools.signatures());
  });
}

const std::string& Toolset::rendered(Renderer render, Quirks quirks) const {
  std::unique_lock lock(cache_->mutex);
  if (const auto found = cache_->texts.find({render, quirks}); found != cache_->texts.end()) {
    return found->second;
  }
  lock.unlock();  // `render` may ask for another rendering
  std::string text = render(*this, quirks);
  lock.lock();
  return cache_->texts.try_emplace({render, quirks}, std::move(text)).first->second;
}

}  // namespace mortise::model
