#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/client/endpoint.hpp"

namespace mortise::model {

/// See Model::embed.
std::vector<std::vector<float>> embedAll(const Endpoint& endpoint,
                                         std::span<const std::string> texts,
                                         const Cancellation& cancellation);

}  // namespace mortise::model
