// OpenAI's Chat Completions, and the many servers that resemble it.
#pragma once

#include <memory>
#include <string>

#include "model/apis/api.hpp"

namespace mortise::model {

const Api& chatApi();

std::string encodeChatTools(const Toolset& tools, Quirks quirks);
std::unique_ptr<Decoder> makeChatDecoder(ReplyText& text);

}  // namespace mortise::model
