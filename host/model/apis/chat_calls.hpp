#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "model/reply.hpp"

namespace mortise::model {

/// Puts the calls of a Chat Completions reply together. Servers differ in which of a fragment's
/// index, id and name they send, and in whether those tell one call from the next.
class ChatCalls {
 public:
  /// Takes the `tool_calls` of a delta or, if `whole`, of a message. Throws an ApiError if there
  /// are too many.
  void add(const JsonArray& fragments, bool whole);

  std::vector<ToolCall> take();

 private:
  /// Follows the brackets of a JSON text as it grows.
  class Nesting {
   public:
    void follow(std::string_view more);
    bool closed() const { return opened_ && depth_ == 0; }

   private:
    std::int64_t depth_ = 0;
    bool opened_ = false;
    bool in_string_ = false;
    bool escaped_ = false;
  };

  struct Fragment {
    std::optional<std::int64_t> index;
    std::string_view id;
    std::string_view name;
    std::string_view arguments;
  };

  struct Partial {
    std::optional<std::int64_t> index;
    ToolCall call;
    Nesting nesting;
    bool named_again = false;  // since its arguments closed
  };

  Partial* continuedBy(const Fragment& fragment);
  Partial& open(const Fragment& fragment, const Partial* previous);
  static bool startsAnother(const Partial& partial, const Fragment& fragment);
  static void extend(Partial& partial, const Fragment& fragment);

  std::vector<Partial> partials_;
};

}  // namespace mortise::model
