#pragma once

#include <cstddef>
#include <string>

#include "manifest/model_settings.hpp"

namespace mortise::model {

/// `{text?, calls?}` as the body of a Chat Completions response.
std::string chatResponseOf(const Json& reply);

/// The script's reply number `turn`, counted from 0, as the body of a Chat Completions response, so
/// that it is read like any other. Throws an Error of kind `model` if the script is too short.
std::string scriptedResponse(const manifest::ModelSettings& settings, std::size_t turn);

}  // namespace mortise::model
