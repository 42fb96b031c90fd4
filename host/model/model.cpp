#include "model/model.hpp"

#include "model/client/completion.hpp"
#include "model/client/endpoint.hpp"

namespace mortise::model {

Model::Model(manifest::ModelSettings settings, Transport transport)
    : endpoint_(std::make_unique<const Endpoint>(std::move(settings), std::move(transport))) {}

Model::Model(Model&& other) noexcept = default;
Model& Model::operator=(Model&& other) noexcept = default;
Model::~Model() = default;

const manifest::ModelSettings& Model::settings() const {
  return endpoint_->settings();
}

std::optional<std::int64_t> Model::window(const Cancellation& cancellation) const {
  const std::optional<std::int64_t> stated = settings().context_tokens;
  const std::optional<std::int64_t> served = endpoint_->capabilities(cancellation).window;
  return stated && served ? std::min(stated, served) : std::max(stated, served);
}

Reply Model::complete(const Transcript& transcript, const Request& request, const Session& session,
                      const Cancellation& cancellation) const {
  return Completion(*endpoint_, transcript, request, session, cancellation).run();
}

}  // namespace mortise::model
