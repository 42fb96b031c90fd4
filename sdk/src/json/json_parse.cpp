// The size of the parser's buffer for a string with escapes. A thread keeps all the stack that it
// has ever touched, and every run has a thread.
#define BOOST_JSON_STACK_BUFFER_SIZE 512

#include <algorithm>
#include <array>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <variant>

#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/value_stack.hpp>

#include <mortise/detail/json_storage.hpp>
#include <mortise/json.hpp>
#include <mortise/text.hpp>

namespace mortise {
namespace {

using boost::system::error_code;
using detail::JsonStorage;
using ParseFault = boost::json::error;

/// Exact. Gives false if the number is out of range.
bool readDouble(std::string_view digits, double& number) {
#ifdef __cpp_lib_to_chars
  return std::from_chars(digits.data(), digits.data() + digits.size(), number).ec == std::errc();
#else  // libc++ 19 reads only integers that way
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  number = strtod_l(std::string(digits).c_str(), nullptr, plain);
  return std::isfinite(number);
#endif
}

bool isTooSmallForDouble(std::string_view number) {
  const auto exponent = number.find_first_of("eE");
  if (exponent != std::string_view::npos) return number[exponent + 1] == '-';
  return number.starts_with("0.") || number.starts_with("-0.");
}

/// Receives the events of Boost's parser, which fixes these names, and builds a value.
class ValueBuilder {
 public:
  static constexpr std::size_t max_object_size = JsonObject::max_size();
  static constexpr std::size_t max_array_size = JsonArray::max_size();
  static constexpr std::size_t max_key_size = boost::json::string::max_size();
  static constexpr std::size_t max_string_size = boost::json::string::max_size();

  ValueBuilder(JsonRules rules, const JsonStorage& storage) : exact_(rules == JsonRules::exact) {
    stack_.reset(storage);
  }

  Json release() { return stack_.release(); }

  /// Why this builder stopped the parser, if it did.
  const std::string& objection() const { return objection_; }

  static bool on_document_begin(error_code& /*error*/) { return true; }
  static bool on_document_end(error_code& /*error*/) { return true; }
  static bool on_array_begin(error_code& /*error*/) { return true; }
  static bool on_object_begin(error_code& /*error*/) { return true; }
  static bool on_comment_part(std::string_view /*text*/, error_code& /*error*/) { return true; }
  static bool on_comment(std::string_view /*text*/, error_code& /*error*/) { return true; }

  bool on_array_end(std::size_t size, error_code& /*error*/) {
    stack_.push_array(size);
    return true;
  }

  bool on_object_end(std::size_t size, error_code& error) {
    stack_.push_object(size);
    if (!exact_) return true;
    const auto first = keys_.end() - static_cast<std::ptrdiff_t>(size);
    std::sort(first, keys_.end());
    if (const auto twice = std::adjacent_find(first, keys_.end()); twice != keys_.end()) {
      return object(error, "the property \"" + shorten(*twice, 60) + "\" is repeated");
    }
    keys_.erase(first, keys_.end());
    return true;
  }

  bool on_key_part(std::string_view text, std::size_t /*total*/, error_code& /*error*/) {
    token_ += text;
    return true;
  }

  bool on_key(std::string_view text, std::size_t /*total*/, error_code& /*error*/) {
    const std::string_view key = completed(text);
    stack_.push_key(key);
    if (exact_) keys_.emplace_back(key);
    token_.clear();
    return true;
  }

  bool on_string_part(std::string_view text, std::size_t /*total*/, error_code& /*error*/) {
    stack_.push_chars(text);
    return true;
  }

  bool on_string(std::string_view text, std::size_t /*total*/, error_code& /*error*/) {
    stack_.push_string(text);
    return true;
  }

  bool on_number_part(std::string_view text, error_code& /*error*/) {
    token_ += text;
    return true;
  }

  bool on_int64(std::int64_t number, std::string_view /*text*/, error_code& /*error*/) {
    stack_.push_int64(number);
    token_.clear();
    return true;
  }

  bool on_uint64(std::uint64_t number, std::string_view /*text*/, error_code& /*error*/) {
    stack_.push_uint64(number);
    token_.clear();
    return true;
  }

  // Boost's own reading of a double is approximate, so the digits are read again.
  bool on_double(double /*approximate*/, std::string_view text, error_code& error) {
    const std::string_view digits = completed(text);
    if (exact_ && digits.find_first_of(".eE") == std::string_view::npos && digits != "-0") {
      return object(error, "the integer " + shorten(digits, 40) + " does not fit in 64 bits");
    }
    double number = 0;
    if (!readDouble(digits, number) && !isTooSmallForDouble(digits)) {
      return object(error, "the number " + shorten(digits, 40) + " is too large");
    }
    stack_.push_double(number);
    token_.clear();
    return true;
  }

  bool on_bool(bool value, error_code& /*error*/) {
    stack_.push_bool(value);
    return true;
  }

  bool on_null(error_code& /*error*/) {
    stack_.push_null();
    return true;
  }

 private:
  std::string_view completed(std::string_view last_part) {
    return token_.empty() ? last_part : std::string_view(token_ += last_part);
  }

  bool object(error_code& error, std::string reason) {
    objection_ = std::move(reason);
    error = ParseFault::syntax;
    return false;
  }

  bool exact_;
  // Spares most messages an allocation. Boost builds values in it without aligning them.
  alignas(Json) std::array<unsigned char, 1024> scratch_;
  boost::json::value_stack stack_{{}, scratch_.data(), scratch_.size()};
  std::string token_;              // the parts so far of a key or a number
  std::vector<std::string> keys_;  // of every object that is open
  std::string objection_;
};

struct Failure {
  std::string cause;
  std::size_t offset = 0;
  bool cut_short = false;
};

/// The code unit of the escape \uXXXX that `text` starts with, or 0.
unsigned escapedUnit(std::string_view text) {
  if (text.size() < 6 || !text.starts_with("\\u")) return 0;
  unsigned unit = 0;
  return std::from_chars(text.data() + 2, text.data() + 6, unit, 16).ptr == text.data() + 6 ? unit
                                                                                            : 0;
}

std::string withoutLoneSurrogates(std::string text) {
  const auto half = [&](std::size_t at) {
    return escapedUnit(std::string_view(text).substr(at)) & 0xFC00U;
  };
  for (auto at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 2)) {
    if (half(at) == 0xD800 && half(at + 6) == 0xDC00) {
      at += 6;
    } else if (half(at) == 0xD800 || half(at) == 0xDC00) {
      text.replace(at, 6, "\\ufffd");
    }
  }
  return text;
}

std::string causeOf(const error_code& error, std::string_view text, std::size_t offset) {
  if (error == ParseFault::too_deep) return "it is nested too deeply";
  if (error == ParseFault::exponent_overflow) return "a number is too large";
  if (error == ParseFault::illegal_leading_surrogate ||
      error == ParseFault::illegal_trailing_surrogate) {
    return "a \\u escape is half of a surrogate pair";
  }
  if (text.starts_with(byte_order_mark)) return "it starts with a byte order mark";
  if (offset >= text.size()) return "it ends unexpectedly";
  const Character next = firstCharacter(text.substr(offset));
  if (!next.valid) return "it is not UTF-8";
  if (next.code < 0x20) return "a line break or other control character is not escaped";
  if (escapedUnit(text.substr(offset - std::min<std::size_t>(offset, 6))) >> 10U == 0x36) {
    return "a \\u escape is half of a surrogate pair";
  }
  return "unexpected `" + std::string(text.substr(offset, next.size)) + "`";
}

std::variant<Json, Failure> read(std::string_view text, JsonRules rules,
                                 const JsonStorage& storage) {
  boost::json::parse_options options;
  options.max_depth = rules == JsonRules::exact ? max_json_depth : 2 * max_json_depth;
  boost::json::basic_parser<ValueBuilder> parser(options, rules, storage);
  error_code error;
  const std::size_t offset = parser.write_some(false, text.data(), text.size(), error);
  if (!error && offset == text.size()) return parser.handler().release();
  if (!parser.handler().objection().empty()) return Failure{parser.handler().objection(), offset};
  if (error == ParseFault::incomplete) return Failure{"it is cut short", text.size(), true};
  return Failure{causeOf(error, text, offset), offset};
}

std::variant<Json, Failure> readMending(std::string_view text, JsonRules rules,
                                        const JsonStorage& storage) {
  auto result = read(text, rules, storage);
  if (rules == JsonRules::exact || std::holds_alternative<Json>(result)) return result;
  const std::string_view body = text.starts_with(byte_order_mark) ? text.substr(3) : text;
  const std::string mended = withoutLoneSurrogates(mendUtf8(body));
  if (mended == text) return result;
  return read(mended, rules, storage);
}

}  // namespace

Json parseJson(std::string_view text, JsonRules rules) {
  auto result = readMending(text, rules, {});
  if (auto* value = std::get_if<Json>(&result)) return std::move(*value);
  const auto& failure = std::get<Failure>(result);
  const Position position = positionOf(text, failure.offset);
  throw JsonError(failure.cause + " (line " + std::to_string(position.line) + ", column " +
                      std::to_string(position.column) + ")",
                  failure.cut_short);
}

std::optional<Json> tryParseJson(std::string_view text, JsonRules rules) {
  return detail::tryParseJson(text, rules, {});
}

std::optional<Json> detail::tryParseJson(std::string_view text, JsonRules rules,
                                         const JsonStorage& storage) {
  auto result = readMending(text, rules, storage);
  if (auto* value = std::get_if<Json>(&result)) return std::move(*value);
  return std::nullopt;
}

}  // namespace mortise
