#include "model/protocol/text_calls.hpp"

#include <algorithm>
#include <iterator>

#include <mortise/text.hpp>

#include "model/markup/forms.hpp"
#include "model/markup/tags.hpp"

namespace mortise::model {
namespace {

using markup::Calls;
using markup::Cursor;
using markup::Tools;

std::size_t takeRun(Cursor& in, char mark) {
  return in.advance(in.rest().find_first_not_of(mark)).size();
}

/// A fence ends with as many marks on its first line, or at the end of a later one.
void skipFenced(Cursor& in, char mark, std::size_t marks) {
  bool first_line = true;
  while (!in.rest().empty()) {
    if (in.advance(in.rest().find(mark)).find('\n') != std::string_view::npos) first_line = false;
    if (takeRun(in, mark) < marks) continue;
    const std::size_t next = in.rest().find_first_not_of(" \t\r");
    if (first_line || next == std::string_view::npos || in.rest()[next] == '\n') return;
  }
}

/// Inline code ends with as many backticks in the same paragraph. If there are none, it is no code.
void skipInlineCode(Cursor& in, std::size_t marks) {
  for (Cursor ahead = in; !ahead.rest().empty();) {
    if (ahead.advance(ahead.rest().find('`')).find("\n\n") != std::string_view::npos) return;
    if (takeRun(ahead, '`') == marks) {
      in = ahead;
      return;
    }
  }
}

bool skipCode(Cursor& in) {
  const char mark = in.rest().front();
  if (mark != '`' && !in.rest().starts_with("~~~")) return false;
  const std::size_t marks = takeRun(in, mark);
  if (marks >= 3) {
    skipFenced(in, mark, marks);
  } else {
    skipInlineCode(in, marks);
  }
  return true;
}

bool allOffered(const Calls& calls, Tools tools) {
  return std::ranges::all_of(
      calls, [&](const ToolCall& call) { return markup::findTool(tools, call.name); });
}

TextCalls takeMarkedCalls(std::string_view text, Tools tools, CallsExpected expected) {
  TextCalls taken;
  for (Cursor in(text); !in.atEnd();) {
    const Cursor before_space = in;
    in.skipSpace();
    taken.text += in.since(before_space);

    const Cursor start = in;
    std::optional<Calls> calls = skipCode(in) ? std::nullopt : markup::readPiece(in, tools);
    if (calls && (expected == CallsExpected::yes || allOffered(*calls, tools))) {
      std::ranges::move(*calls, std::back_inserter(taken.calls));
    } else {
      taken.text += in.since(start).empty() ? in.advance(1) : in.since(start);
    }
  }
  return {std::string(trim(taken.calls.empty() ? text : taken.text)), std::move(taken.calls)};
}

Calls takeBareCalls(std::string_view text, Tools tools) {
  Cursor in(text);
  if (!in.at("{") && !in.at("[")) return {};
  Calls calls = markup::readCallValues(in, markup::Shape::exact);
  return in.atEnd() && allOffered(calls, tools) ? std::move(calls) : Calls();
}

TextCalls takeUnfencedCalls(std::string_view text, Tools tools, CallsExpected expected) {
  if (Calls calls = takeBareCalls(text, tools); !calls.empty()) return {"", std::move(calls)};
  // Every other form has a tag, and most replies have nothing like one.
  if (text.find('<') == std::string_view::npos && text.find('[') == std::string_view::npos) {
    return {std::string(trim(text))};
  }
  return takeMarkedCalls(text, tools, expected);
}

/// Whether `text` starts with one of the words, or might once it has grown.
bool mayStartWith(std::string_view text, const auto& words) {
  return std::ranges::any_of(words, [&](std::string_view word) {
    return text.starts_with(word) || word.starts_with(text);
  });
}

bool mayStartMarkup(std::string_view text) {
  if (text.starts_with('{')) {
    const Cursor inside(text.substr(1));
    return inside.atEnd() || inside.at("\"") || inside.at("'");
  }
  return mayStartWith(text, markup::opening_tags) || mayStartWith(text, markup::naming_tags) ||
         mayStartWith(text, markup::separating_tags) || mayStartWith(text, markup::framing_tags) ||
         mayStartWith(text, markup::tagList("<arg_key>"));
}

/// Looks past what comes before the markup in a text that is nothing but calls.
bool mayBeOnlyCalls(std::string_view text) {
  Cursor in(text);
  if (in.takeFence() && in.atEnd()) return true;
  in.skipSpace();
  if (std::string_view("``").starts_with(in.rest()) || mayStartMarkup(in.rest())) return true;
  if (!in.take("[")) return false;
  const bool named = !in.takeName().empty();
  return in.atEnd() || in.at(named ? "(" : "{");
}

}  // namespace

TextCalls takeCalls(std::string_view text, std::span<const types::Signature> tools,
                    CallsExpected expected) {
  if (Cursor in(trim(text)); in.takeFence()) {
    std::string_view inside = in.rest();
    if (inside.ends_with("```")) inside = inside.substr(0, inside.find_last_not_of('`') + 1);
    TextCalls taken = takeUnfencedCalls(inside, tools, expected);
    if (taken.text.empty() && !taken.calls.empty()) return taken;
  }
  return takeUnfencedCalls(text, tools, expected);
}

std::size_t proseLength(std::string_view text) {
  if (mayBeOnlyCalls(text)) return 0;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const char c = text[index];
    if ((c == '<' || c == '[' || c == '{') && mayStartMarkup(text.substr(index))) return index;
  }
  return text.size();
}

}  // namespace mortise::model
