#include "serve/routes/chat_match.hpp"

#include <algorithm>
#include <cctype>

namespace mortise::serve {
namespace {

// So much of a shortened message must be left. Two users' requests often differ only at their ends.
constexpr std::size_t least_of_answer = 24;
constexpr std::size_t least_of_input = 160;

/// Without white space, Markdown's marks and the dots that end a shortened text.
std::string unformatted(std::string_view text) {
  std::string plain = replaceAll(replaceAll(text, "…", ""), "...", "");
  std::erase_if(plain, [](char c) {
    return std::string_view(" \t\r\n*_`#>-").find(c) != std::string_view::npos;
  });
  return plain;
}

bool isSameOrStartOf(std::string_view sent, std::string_view stored, std::size_t least) {
  const std::string start = unformatted(sent);
  const std::string whole = unformatted(stored);
  return start == whole || (start.size() >= least && whole.starts_with(start));
}

/// A streamed answer begins with what the model said on its way there.
bool isSameAnswer(std::string_view sent, std::string_view stored) {
  return unformatted(sent).ends_with(unformatted(stored)) ||
         isSameOrStartOf(sent, stored, least_of_answer);
}

bool isSameTurn(const run::PastTurn& sent, const run::PastTurn& stored) {
  return isSameOrStartOf(sent.input, stored.input, least_of_input) &&
         isSameAnswer(sent.answer, stored.answer);
}

/// Drops such as "9:15" and "2030-01-02T09:15:00.5". Other numbers may be what tells two users
/// apart.
std::string withoutTimes(std::string_view text) {
  std::string rest;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
    const bool is_number = std::isdigit(static_cast<unsigned char>(text[start])) != 0;
    end = is_number ? std::min(text.find_first_not_of("0123456789:.-T", start), text.size())
                    : start + 1;
    const std::string_view piece = text.substr(start, end - start);
    const std::size_t colon = piece.find(':');
    if (!is_number || colon == std::string_view::npos || colon + 1 == piece.size()) rest += piece;
  }
  return rest;
}

/// Takes so many paragraphs from the start of `text`.
std::string takeParagraphs(std::string& text, std::size_t count) {
  std::size_t end = 0;
  for (; count > 0; --count) end = std::min(text.find("\n\n", end), text.size()) + 2;
  std::string taken = text.substr(0, end);
  text.erase(0, end);
  return taken;
}

}  // namespace

bool endsWithQuestion(const Dialogue& dialogue, std::string_view question) {
  return isSameAnswer(dialogue.history.back().answer, question);
}

bool goesOnFrom(const Dialogue& dialogue, std::vector<run::PastTurn> turns) {
  std::vector<run::PastTurn> sent = dialogue.history;
  const auto take_system = [&](std::vector<run::PastTurn>& from) {
    return unformatted(
        withoutTimes(takeParagraphs(from.front().input, dialogue.system_paragraphs)));
  };
  // A client drops old turns as a chat grows, and never brings one back.
  return sent.size() <= turns.size() && take_system(sent) == take_system(turns) &&
         std::ranges::equal(sent, std::span(turns).last(sent.size()), isSameTurn);
}

}  // namespace mortise::serve
