#include "model/toolset.hpp"

#include "model/apis/chat.hpp"
#include "types/print/print.hpp"

namespace mortise::model {

Toolset::Toolset(std::vector<types::Signature> signatures) : signatures_(std::move(signatures)) {}

const std::vector<types::Signature>& Toolset::signatures() const {
  return signatures_;
}

const std::string& Toolset::chatJson() const {
  return rendered(encodeChatTools);
}

const std::string& Toolset::typescript() const {
  return rendered([](const Toolset& tools) { return types::printNamespace(tools.signatures()); });
}

const std::string& Toolset::rendered(Renderer render) const {
  return renderings_.get(render, [&] { return render(*this); });
}

}  // namespace mortise::model
