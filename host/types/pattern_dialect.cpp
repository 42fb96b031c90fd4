#include "types/pattern_dialect.hpp"

#include <charconv>
#include <map>

#include <fmt/format.h>

namespace mortise::types {
namespace {

constexpr std::string_view any_but_line_end = R"([^\n\r\u2028\u2029])";
constexpr std::string_view space_ranges =
    R"(\t-\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff)";
constexpr std::string_view non_space_ranges =
    R"(\x00-\x08\x0e-\x1f!-\u009f\u00a1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e)"
    R"(\u2030-\u205e\u2060-\u2fff\u3001-\ufefe\uff00-\u{10ffff})";

/// PCRE2 knows Unicode's general categories only by their short names.
std::string_view shortCategory(std::string_view name) {
  // clang-format off
  static const std::map<std::string_view, std::string_view> categories{
      {"Letter", "L"}, {"Cased_Letter", "L&"}, {"Uppercase_Letter", "Lu"},
      {"Lowercase_Letter", "Ll"}, {"Titlecase_Letter", "Lt"}, {"Modifier_Letter", "Lm"},
      {"Other_Letter", "Lo"},
      {"Mark", "M"}, {"Combining_Mark", "M"}, {"Nonspacing_Mark", "Mn"}, {"Spacing_Mark", "Mc"},
      {"Enclosing_Mark", "Me"},
      {"Number", "N"}, {"Decimal_Number", "Nd"}, {"digit", "Nd"}, {"Letter_Number", "Nl"},
      {"Other_Number", "No"},
      {"Punctuation", "P"}, {"punct", "P"}, {"Connector_Punctuation", "Pc"},
      {"Dash_Punctuation", "Pd"}, {"Open_Punctuation", "Ps"}, {"Close_Punctuation", "Pe"},
      {"Initial_Punctuation", "Pi"}, {"Final_Punctuation", "Pf"}, {"Other_Punctuation", "Po"},
      {"Symbol", "S"}, {"Math_Symbol", "Sm"}, {"Currency_Symbol", "Sc"}, {"Modifier_Symbol", "Sk"},
      {"Other_Symbol", "So"},
      {"Separator", "Z"}, {"Space_Separator", "Zs"}, {"Line_Separator", "Zl"},
      {"Paragraph_Separator", "Zp"},
      {"Other", "C"}, {"Control", "Cc"}, {"cntrl", "Cc"}, {"Format", "Cf"}, {"Surrogate", "Cs"},
      {"Private_Use", "Co"}, {"Unassigned", "Cn"}};
  // clang-format on
  if (name.starts_with("General_Category=") || name.starts_with("gc=")) {
    name.remove_prefix(name.find('=') + 1);
  }
  const auto found = categories.find(name);
  return found == categories.end() ? name : found->second;
}

/// The code unit of the \uXXXX that `text` starts with, or 0.
unsigned leadingCodeUnit(std::string_view text) {
  if (text.size() < 6 || !text.starts_with("\\u")) return 0;
  unsigned unit = 0;
  const char* end = text.data() + 6;
  return std::from_chars(text.data() + 2, end, unit, 16).ptr == end ? unit : 0;
}

bool startsWithSetEscape(std::string_view text) {
  return text.size() >= 2 && text[0] == '\\' &&
         std::string_view("dDwWsSpP").find(text[1]) != std::string_view::npos;
}

class DialectTranslator {
 public:
  explicit DialectTranslator(std::string_view source) : rest_(source) {}

  std::string translate() && {
    while (!rest_.empty()) {
      const bool is_set = startsWithSetEscape(rest_);
      if (rest_.size() >= 2 && rest_[0] == '\\') {
        escape();
      } else if (in_class_) {
        classMember();
      } else {
        in_class_ = rest_[0] == '[';
        replace(1, rest_[0] == '.' ? any_but_line_end : rest_.substr(0, 1));
      }
      after_set_ = is_set;
    }
    return std::move(out_);
  }

 private:
  void replace(std::size_t size, std::string_view with) {
    out_ += with;
    rest_.remove_prefix(size);
  }

  // ECMAScript has no POSIX classes such as [:alpha:], and the hyphen of [\w-.] makes no range.
  // Escape both, so that PCRE2 takes them literally too.
  void classMember() {
    const char next = rest_[0];
    const bool no_range = next == '-' && (after_set_ || startsWithSetEscape(rest_.substr(1)));
    const bool posix_opener = out_.back() == '[' && (next == ':' || next == '.' || next == '=');
    if (next == '[' || no_range || posix_opener) out_ += '\\';
    in_class_ = next != ']';
    replace(1, rest_.substr(0, 1));
  }

  void escape() {
    const char letter = rest_[1];
    if (letter == 's' || letter == 'S') {
      const std::string_view ranges = letter == 's' ? space_ranges : non_space_ranges;
      replace(2, in_class_ ? std::string(ranges) : fmt::format("[{}]", ranges));
    } else if (letter == 'v') {
      replace(2, R"(\x0b)");
    } else if (letter == 'p' || letter == 'P') {
      unicodeProperty();
    } else {
      surrogatePairOrPlain();
    }
  }

  void unicodeProperty() {
    constexpr std::size_t longest_name = 64;
    const std::size_t end = rest_.substr(0, longest_name).find('}');
    if (end == std::string_view::npos || rest_[2] != '{') {
      replace(2, rest_.substr(0, 2));
      return;
    }
    replace(end + 1, fmt::format("\\{}{{{}}}", rest_[1], shortCategory(rest_.substr(3, end - 3))));
  }

  void surrogatePairOrPlain() {
    // The top six bits are 0x36 in a high surrogate (D800-DBFF), and 0x37 in a low one.
    const unsigned high = leadingCodeUnit(rest_);
    const unsigned low = high >> 10U == 0x36 ? leadingCodeUnit(rest_.substr(6)) : 0;
    if (low >> 10U == 0x37) {
      replace(12, fmt::format("\\u{{{:x}}}", 0x10000 + ((high & 0x3FFU) << 10U) + (low & 0x3FFU)));
    } else {
      replace(2, rest_.substr(0, 2));
    }
  }

  std::string_view rest_;
  std::string out_;
  bool in_class_ = false;
  bool after_set_ = false;
};

}  // namespace

std::string toPcreDialect(std::string_view source) {
  return DialectTranslator(source).translate();
}

}  // namespace mortise::types
