#pragma once

#include <optional>
#include <string>
#include <vector>

#include "run/conversation.hpp"
#include "run/effects/abi.hpp"
#include "run/effects/completion.hpp"
#include "run/gate/bindings.hpp"

namespace mortise::run {

/// What a strategy is given to do, and with what.
struct Task {
  const Bindings* bindings = nullptr;
  const Conversation* conversation = nullptr;
  const ShownAttachments* attached = nullptr;
  std::string text;
  std::string instructions;  ///< from the strategies above it
  std::string role;          ///< of the model that replies, unless a request names another
  const agent::Offer* tools = nullptr;
  std::vector<const agent::Source*> sources;
  bool answers_run = true;
  bool hints_to_user = false;  ///< a strategy above it put instructions in the user message
  std::string key;             ///< of the sub-run; empty at the top
  int depth = 0;
  bool has_cuts = false;  ///< a strategy has had a cut result, whose handle it may pass on
  /// As in CallRequest, of the latest reply to this strategy or to one above it.
  std::optional<std::size_t> heard;
  agent::Shortlist shortlist;  ///< which its transcripts start with

  /// With all of the agent's tools and sources.
  static Task whole(const Bindings& bindings, const Conversation& conversation, std::string text);

  const agent::Agent& agent() const { return *bindings->agent(); }

  /// The key of one of its effects.
  std::string keyOf(const std::string& effect) const {
    return key.empty() ? effect : key + '/' + effect;
  }

  /// The task for an item of the `run` effect.
  Task narrowed(const abi::RunItem& item, std::string item_key) const;

  // These take a list of names or patterns, and choose only among what this task has. With no
  // list, they choose all. They throw an Error of kind `usage` if a name matches nothing.
  std::vector<const agent::Tool*> chooseTools(const std::optional<abi::Names>& names) const;
  std::vector<const agent::Source*> chooseSources(const std::optional<abi::Names>& names) const;

  /// A new transcript, as the `transcript` operation describes it in `options`.
  Chat openChat(const abi::TranscriptOptions& options) const;
};

}  // namespace mortise::run
