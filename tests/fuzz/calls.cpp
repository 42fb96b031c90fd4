// The input is the text of a model's reply.
#include <algorithm>
#include <vector>

#include <mortise/text.hpp>

#include "model/protocol/text_calls.hpp"
#include "model/transcript/step.hpp"
#include "targets.hpp"
#include "types/signature/parse.hpp"

namespace mortise::fuzz {

void calls(std::string_view input) {
  static const std::vector<types::Signature> tools = {
      types::parseSignature("function f(a: string, n?: integer, on?: boolean | null): void"),
      types::parseSignature("function find(tags: string[], near?: { x: number } | string): any"),
      types::parseSignature("function now(): string")};
  const auto is_offered = [](const model::ToolCall& call) {
    return std::ranges::count(tools, model::withoutNamespace(call.name), &types::Signature::name) >
           0;
  };
  const std::string text = mendUtf8(input);  // as any text is that came in JSON

  for (const auto expected : {model::CallsExpected::no, model::CallsExpected::yes}) {
    const model::TextCalls taken = takeCalls(text, tools, expected);
    require(!taken.calls.empty() || taken.text == trim(text), "prose is left alone", taken.text);
    require(taken.text.size() <= text.size() && isUtf8(taken.text), "the rest is sound text");
    for (const model::ToolCall& call : taken.calls) {
      require(expected == model::CallsExpected::yes || is_offered(call),
              "unasked, only a call to a tool on offer is taken", call.name);
      require(isUtf8(call.name) && isUtf8(call.arguments), "no character is cut", call.arguments);
    }
  }
  const std::size_t prose = model::proseLength(text);
  require(prose <= text.size() && isUtf8(text.substr(0, prose)), "prose ends between characters");
}

}  // namespace mortise::fuzz
