#include "types/values.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <boost/container_hash/hash.hpp>

#include <mortise/text.hpp>

namespace mortise::types {
namespace {

long double exactValue(const Json& number) {
  if (number.is_int64()) return static_cast<long double>(number.get_int64());
  if (number.is_uint64()) return static_cast<long double>(number.get_uint64());
  return number.get_double();
}

/// digits * 10^exponent, with no sign and no zero at the end of the digits.
struct Decimal {
  std::uint64_t digits = 0;
  int exponent = 0;
};

Decimal decimalOf(const Json& number) {
  const std::string text = writeJson(number);
  const std::size_t mark = std::min(text.find('e'), text.size());
  Decimal decimal;
  if (mark < text.size()) decimal.exponent = std::stoi(text.substr(mark + 1));
  bool in_fraction = false;
  for (const char c : std::string_view(text).substr(0, mark)) {
    if (c == '.') in_fraction = true;
    if (c < '0' || c > '9') continue;
    decimal.digits = decimal.digits * 10 + static_cast<unsigned>(c - '0');
    if (in_fraction) --decimal.exponent;
  }
  for (; decimal.digits != 0 && decimal.digits % 10 == 0; decimal.digits /= 10) ++decimal.exponent;
  return decimal;
}

/// Equal for values that sameJson finds equal.
std::size_t hashOfValue(const Json& value) {
  const std::hash<std::string_view> hash_text;
  if (value.is_number()) {
    // A double alone would not tell neighbouring 64-bit integers apart.
    const long double exact = exactValue(value);
    const auto rounded = static_cast<double>(exact);
    return std::hash<double>()(rounded) + static_cast<std::size_t>(std::llround(exact - rounded));
  }
  if (value.is_string()) return hash_text(value.get_string());
  if (value.is_bool()) return value.get_bool() ? 1 : 2;

  auto hash = static_cast<std::size_t>(value.kind());
  if (const JsonArray* items = value.if_array()) {
    for (const Json& item : *items) boost::hash_combine(hash, hashOfValue(item));
  } else if (const JsonObject* members = value.if_object()) {
    for (const auto& member : *members) {
      std::size_t of_member = hash_text(member.key());
      boost::hash_combine(of_member, hashOfValue(member.value()));
      // A sum, so that the order of the keys does not matter.
      hash += of_member;
    }
  }
  return hash;
}

}  // namespace

Kind narrowestKind(const Json& value) {
  if (value.is_string()) return Kind::string;
  if (value.is_object()) return Kind::object;
  if (value.is_array()) return Kind::array;
  if (value.is_bool()) return Kind::boolean;
  if (value.is_null()) return Kind::null;
  const bool whole = !value.is_double() || std::trunc(value.get_double()) == value.get_double();
  return whole ? Kind::integer : Kind::number;
}

bool allowsKind(const std::vector<Kind>& kinds, Kind kind) {
  return kinds.empty() || std::ranges::any_of(kinds, [&](Kind allowed) {
           return allowed == kind || (allowed == Kind::number && kind == Kind::integer);
         });
}

std::optional<std::int64_t> exactInteger(const Json& number) {
  if (number.is_double() && std::abs(number.get_double()) >= 0x1p53) return std::nullopt;
  boost::system::error_code error;
  const auto integer = number.to_number<std::int64_t>(error);
  if (error) return std::nullopt;
  return integer;
}

std::partial_ordering compareNumbers(const Json& left, const Json& right) {
  return exactValue(left) <=> exactValue(right);
}

bool isMultipleOf(const Json& number, const Json& divisor) {
  const Decimal top = decimalOf(number);
  const Decimal bottom = decimalOf(divisor);
  if (top.digits == 0) return true;
  if (bottom.digits == 0 || top.exponent < bottom.exponent) return false;

  // The factors of the divisor that the number's digits do not cancel must be cancelled by its
  // extra powers of ten.
  std::uint64_t rest = bottom.digits / std::gcd(top.digits, bottom.digits);
  for (int tens = top.exponent - bottom.exponent; tens > 0; --tens) {
    rest /= std::gcd(rest, std::uint64_t{10});
  }
  return rest == 1;
}

bool containsJson(const JsonArray& values, const Json& value) {
  return std::ranges::any_of(values, [&](const Json& other) { return sameJson(other, value); });
}

std::optional<std::pair<std::size_t, std::size_t>> findEqualItems(const JsonArray& items) {
  std::vector<std::pair<std::size_t, std::size_t>> hashed;  // a hash and a position
  hashed.reserve(items.size());
  for (const Json& item : items) hashed.emplace_back(hashOfValue(item), hashed.size());
  std::ranges::sort(hashed);

  for (auto one = hashed.begin(); one != hashed.end(); ++one) {
    for (auto other = one + 1; other != hashed.end() && other->first == one->first; ++other) {
      if (sameJson(items[one->second], items[other->second])) return {{one->second, other->second}};
    }
  }
  return std::nullopt;
}

std::size_t weightOf(const Json& value) {
  constexpr std::size_t bytes_per_step = 64;
  std::size_t weight = 1;
  if (const auto* text = value.if_string()) {
    weight += text->size() / bytes_per_step;
  } else if (const JsonArray* items = value.if_array()) {
    for (const Json& item : *items) weight += weightOf(item);
  } else if (const JsonObject* members = value.if_object()) {
    for (const auto& member : *members) {
      weight += member.key().size() / bytes_per_step + weightOf(member.value());
    }
  }
  return weight;
}

std::string excerpt(const Json& value) {
  constexpr std::size_t max_bytes = 60;
  if (value.is_string()) return writeJson(Json(shorten(value.get_string(), max_bytes)));
  return shorten(writeJson(value), max_bytes);
}

}  // namespace mortise::types
