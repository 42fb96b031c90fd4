// What the tests of Model share: a server, a conversation with it, and two tools.
#pragma once

#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "model/model.hpp"
#include "support/matchers.hpp"
#include "support/model_server.hpp"
#include "types/schema/from_schema.hpp"
#include "types/signature/parse.hpp"
#include "types/validate/validate.hpp"

namespace mortise::model {

inline Toolset sampleTools() {
  return Toolset(
      {types::parseSignature("// Adds.\ntype add = (_: { a: integer, b: integer }) => integer;"),
       types::parseSignature("type tick = () => integer;")});
}

/// Each call as `name arguments`.
inline std::vector<std::string> callsIn(const Reply& reply) {
  std::vector<std::string> all;
  all.reserve(reply.calls.size());
  for (const ToolCall& call : reply.calls) all.push_back(call.name + " " + call.arguments);
  return all;
}

struct Rig {
  explicit Rig(const std::vector<test::ModelReply>& replies = {}) : server(replies) {
    transcript.addTask("Find the zebra.");
  }

  /// Gets a reply and takes it in, by way of the journal's form.
  Reply step() {
    const Reply fresh = Model(settings).complete(transcript, request, session, cancellation);
    auto reply = decodeJson<Reply>(parseJson(encodeText(fresh)));
    session.learn(reply);
    transcript.add(reply);
    return reply;
  }

  /// The same, and gives each of its calls this result.
  Reply step(const std::string& result) {
    Reply reply = step();
    for (const ToolCall& call : reply.calls) transcript.addResult(call, {Content(result)});
    return reply;
  }

  /// For matchers of what `step` throws.
  auto stepping() {
    return [this] { step(); };
  }

  void gatherDrafts() {
    request.listener.draft = [this](std::string_view text) { drafts.emplace_back(text); };
  }

  bool sent(std::string_view key) const { return findField(server.last().body, key) != nullptr; }

  test::ModelServer server;
  manifest::ModelSettings settings{.url = server.url(), .name = "m"};
  Toolset tools = sampleTools();
  Transcript transcript{"Help the user."};
  Request request{.tools = &tools};
  Session session;
  Cancellation cancellation;
  std::vector<std::string> drafts;
};

inline const Json& forcedFormat(const Rig& rig) {
  return field(field(rig.server.last().body, "response_format"), "json_schema");
}

inline bool allows(const Json& schema, std::string_view reply) {
  return types::fits(*types::fromSchema(schema), parseJson(reply));
}

}  // namespace mortise::model
