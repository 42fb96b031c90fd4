#include "model/client/scripted.hpp"

#include "base/error.hpp"

namespace mortise::model {

std::string scriptedResponse(const manifest::ModelSettings& settings, std::size_t turn) {
  if (turn >= settings.replies.size()) {
    throw Error(
        ErrorKind::model,
        "the run needs reply {} of the scripted model, whose script has {}; add to `replies`",
        turn + 1, settings.replies.size());
  }
  return chatResponseOf(settings.replies[turn]);
}

std::string chatResponseOf(const Json& reply) {
  JsonObject message;
  message["content"] = textField(reply, "text");
  JsonArray& calls = message["tool_calls"].emplace_array();
  for (const Json& call : arrayField(reply, "calls")) {
    const Json* arguments = findField(call, "arguments");
    JsonObject function{{"name", textField(call, "name")},
                        {"arguments", arguments != nullptr ? toText(*arguments) : "{}"}};
    calls.emplace_back(JsonObject()).get_object()["function"] = std::move(function);
  }
  return R"({"choices":[{"message":)" + writeJson(message) + "}]}";
}

}  // namespace mortise::model
