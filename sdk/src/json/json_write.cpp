#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include <mortise/json.hpp>
#include <mortise/text.hpp>

namespace mortise {
namespace {

/// Gathers small pieces on the stack, so that the string behind it grows seldom: for most messages,
/// once and to their exact size.
class Output {
 public:
  explicit Output(std::string& text) : text_(text) {}

  void operator+=(char c) {
    if (used_ == room_.size()) flush();
    room_[used_++] = c;
  }

  void operator+=(std::string_view piece) {
    if (piece.size() > room_.size() - used_) flush();
    if (piece.size() > room_.size()) {
      text_ += piece;
    } else {
      used_ += piece.copy(room_.data() + used_, piece.size());
    }
  }

  void flush() { text_.append(room_.data(), std::exchange(used_, 0)); }

 private:
  std::string& text_;
  std::size_t used_ = 0;
  std::array<char, 512> room_;
};

template <typename Number, typename... Format>
void appendNumber(Output& out, Number number, Format... format) {
  std::array<char, 40> digits{};
  const auto end = std::to_chars(digits.data(), digits.data() + digits.size(), number, format...);
  out += std::string_view(digits.data(), end.ptr);
}

void appendDouble(Output& out, double number) {
  // Past 2^53 the plain form would read back as an integer that claims to be exact.
  const double size = std::abs(number);
  if (!std::isfinite(number)) {
    out += "null";
  } else if (size == 0 || (size >= 1e-6 && size <= 0x1p53)) {
    appendNumber(out, number, std::chars_format::fixed);
  } else {
    appendNumber(out, number, std::chars_format::scientific);
  }
}

void appendEscape(Output& out, unsigned char byte) {
  constexpr std::string_view plain = "\"\\\n\r\t\b\f";
  constexpr std::string_view escaped = "\"\\nrtbf";
  constexpr std::string_view hex = "0123456789abcdef";
  out += '\\';
  if (const auto at = plain.find(static_cast<char>(byte)); at != std::string_view::npos) {
    out += escaped[at];
    return;
  }
  out += "u00";
  out += hex[byte / 16];
  out += hex[byte % 16];
}

bool needsCare(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return byte < 0x20 || byte >= 0x80 || c == '"' || c == '\\';
}

void appendString(Output& out, std::string_view text) {
  out += '"';
  for (;;) {
    const std::string_view plain(text.begin(), std::ranges::find_if(text, needsCare));
    out += plain;
    text.remove_prefix(plain.size());
    if (text.empty()) break;

    const Character character = firstCharacter(text);
    if (!character.valid) {
      out += replacement_character;
    } else if (character.size == 1) {
      appendEscape(out, static_cast<unsigned char>(text.front()));
    } else {
      out += text.substr(0, character.size);
    }
    text.remove_prefix(character.size);
  }
  out += '"';
}

class JsonWriter {
 public:
  JsonWriter(std::string& out, bool pretty) : out_(out), pretty_(pretty) {}

  void writeWhole(const Json& value) {
    write(value);
    out_.flush();
  }

 private:
  void write(const Json& value) {
    switch (value.kind()) {
      case boost::json::kind::null:
        out_ += "null";
        break;
      case boost::json::kind::bool_:
        out_ += value.get_bool() ? "true" : "false";
        break;
      case boost::json::kind::int64:
        appendNumber(out_, value.get_int64());
        break;
      case boost::json::kind::uint64:
        appendNumber(out_, value.get_uint64());
        break;
      case boost::json::kind::double_:
        appendDouble(out_, value.get_double());
        break;
      case boost::json::kind::string:
        appendString(out_, value.get_string());
        break;
      case boost::json::kind::array:
        writeAll('[', value.get_array(), ']');
        break;
      case boost::json::kind::object:
        writeAll('{', value.get_object(), '}');
        break;
    }
  }

  void write(const boost::json::key_value_pair& member) {
    appendString(out_, member.key());
    out_ += ':';
    if (pretty_) out_ += ' ';
    write(member.value());
  }

  template <typename Items>
  void writeAll(char open, const Items& items, char close) {
    out_ += open;
    ++depth_;
    for (const auto& item : items) {
      if (&item != items.begin()) out_ += ',';
      breakLine();
      write(item);
    }
    --depth_;
    if (!items.empty()) breakLine();
    out_ += close;
  }

  void breakLine() {
    if (pretty_) out_ += '\n' + std::string(2 * depth_, ' ');
  }

  Output out_;
  bool pretty_;
  std::size_t depth_ = 0;
};

}  // namespace

void appendJsonString(std::string& out, std::string_view text) {
  Output output(out);
  appendString(output, text);
  output.flush();
}

void appendJson(std::string& out, const Json& value) {
  JsonWriter(out, false).writeWhole(value);
}

std::string writeJson(const Json& value) {
  std::string out;
  appendJson(out, value);
  return out;
}

std::string prettyJson(const Json& value) {
  std::string out;
  JsonWriter(out, true).writeWhole(value);
  return out;
}

std::string toText(const Json& value) {
  return value.is_string() ? std::string(value.get_string()) : writeJson(value);
}

}  // namespace mortise
