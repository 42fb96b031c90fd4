// A reply of the Responses or the Messages API is a list of items, which must go back in their
// order. The layout keeps that order, and the items that only the server understands. Text and
// calls have only a place in it, since the host may still cut, mend or drop them.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "model/transcript/step.hpp"

namespace mortise::model {

class Layout {
 public:
  /// An item that goes back whole, such as reasoning.
  void addOpaque(JsonObject item);

  /// `fields` go back with the text or the call.
  void addText(std::size_t bytes, JsonObject fields = {});
  void addCall(JsonObject fields = {});

  void saveIn(Reply& reply) &&;

 private:
  JsonArray slots_;
};

/// An item of a reply on its way back. With neither text nor a call, `fields` are all of it.
struct Piece {
  JsonObject fields;
  std::string_view text;
  const ToolCall* call = nullptr;

  bool opaque() const { return text.empty() && call == nullptr; }
};

/// The step's reply in its layout, or if it has none, its text and then its calls.
std::vector<Piece> piecesOf(const Step& step);

}  // namespace mortise::model
