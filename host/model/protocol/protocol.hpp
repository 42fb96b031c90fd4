// The tool protocols: how tools are offered, how calls are read, and how both look in the history.
#pragma once

#include <string>
#include <vector>

#include "model/apis/api.hpp"
#include "model/protocol/drafts.hpp"
#include "model/request.hpp"

namespace mortise::model {

/// One request under one protocol.
class ToolUse {
 public:
  /// `has_calls` says whether the history has any. The request must outlive this.
  ToolUse(Protocol protocol, const Request& request, bool has_calls);

  /// `native` if the request has nothing to do with tools.
  Protocol protocol() const { return protocol_; }

  /// Sets the tools, their guide, the format and the stop sequences.
  void offer(Prompt& prompt) const;

  /// The stop sequences that the host applies to the text as it comes.
  std::span<const std::string> stop() const;

  Drafts::Source draftSource() const;

  /// Moves calls from the text to `calls`, and leaves none that may not run.
  void read(Reply& reply) const;

 private:
  void readText(Reply& reply) const;
  void readEnvelope(Reply& reply) const;

  const Request& request_;
  const Toolset* tools_;  // those that the model may call; null if there are none
  bool native_;           // whether the model takes tools in the API's fields
  bool has_calls_;
  Protocol protocol_;
  std::vector<std::string> prompt_stop_;
};

/// Turns a step's calls and results into text, as each protocol but `native` has them.
void writeAsText(Step& step, Protocol protocol);

}  // namespace mortise::model
