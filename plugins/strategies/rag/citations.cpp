#include "citations.hpp"

#include <charconv>
#include <string>
#include <vector>

#include <mortise/text.hpp>

namespace {

constexpr std::size_t max_number = 999;
constexpr std::size_t max_citation_bytes = 60;

std::optional<std::size_t> readNumber(std::string_view text) {
  text = mortise::trim(text);
  std::size_t number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, number);
  if (error != std::errc() || stop != end || number > max_number) return std::nullopt;
  return number;
}

/// Reads "1, 3-5", and gives nothing for any other text.
std::set<std::size_t> readList(std::string_view list) {
  std::set<std::size_t> numbers;
  for (const std::string_view item : mortise::split(list, ',')) {
    const std::vector<std::string_view> ends = mortise::split(item, '-');
    const auto first = readNumber(ends.front());
    const auto last = readNumber(ends.back());
    if (!first || !last || ends.size() > 2) return {};
    for (std::size_t number = *first; number <= *last; ++number) numbers.insert(number);
  }
  return numbers;
}

std::string withPlainPunctuation(std::string_view answer) {
  std::string text(answer);
  for (const auto& [wide, plain] :
       {std::pair{"【", "["}, {"】", "]"}, {"，", ","}, {"、", ","}, {"–", "-"}}) {
    text = mortise::replaceAll(text, wide, plain);
  }
  return text;
}

}  // namespace

std::set<std::size_t> citedNumbers(std::string_view answer) {
  const std::string text = withPlainPunctuation(answer);
  std::set<std::size_t> numbers;
  bool in_code = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '`') in_code = !in_code && text.find('`', at + 1) != std::string::npos;
    if (text[at] != '[' || in_code) continue;
    const std::string_view rest = std::string_view(text).substr(at + 1, max_citation_bytes);
    if (const std::size_t close = rest.find(']'); close != std::string_view::npos) {
      numbers.merge(readList(rest.substr(0, close)));
    }
  }
  return numbers;
}
