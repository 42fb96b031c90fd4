// The paper's notation: "Thought 1: ...", "Action 1: Search[...]" and "Observation 1: ...".
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct Action {
  std::string name;
  std::string argument;

  std::string text() const { return name + "[" + argument + "]"; }
};

struct ParsedReply {
  std::string thought;
  std::optional<Action> action;
};

/// Reads as far as the first action. An observation that the model wrote itself is discarded, with
/// all that follows.
ParsedReply parseReply(std::string_view reply);

/// `text` less the label "Thought:", if it starts with that.
std::string withoutThoughtLabel(std::string_view text);

/// Where a reply can end, since the rest would be discarded.
std::vector<std::string> stopSequences();
