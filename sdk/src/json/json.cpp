#include <algorithm>

#include <mortise/json.hpp>

namespace mortise {
namespace {

// Exact for all three of Boost.JSON's kinds of number, wherever long double has 64 bits of
// mantissa or more: on x86-64 and on 64-bit Arm.
long double widened(const Json& number) {
  if (number.is_int64()) return static_cast<long double>(number.get_int64());
  if (number.is_uint64()) return static_cast<long double>(number.get_uint64());
  return number.get_double();
}

/// Most fields that are looked for are absent, and a glance at each short key shows that sooner
/// than Boost's own search does.
const Json* findMember(const JsonObject& object, std::string_view key) {
  constexpr std::size_t few = 16;
  if (object.size() > few || key.empty()) return object.if_contains(key);
  for (const auto& member : object) {
    const std::string_view name = member.key();
    if (name.size() == key.size() && name[0] == key[0] && name == key) return &member.value();
  }
  return nullptr;
}

bool sameObject(const JsonObject& left, const JsonObject& right) {
  return left.size() == right.size() && std::ranges::all_of(left, [&](const auto& member) {
           const Json* other = right.if_contains(member.key());
           return other && sameJson(member.value(), *other);
         });
}

}  // namespace

bool sameJson(const Json& left, const Json& right) {
  if (left.is_number() && right.is_number()) return widened(left) == widened(right);
  if (left.is_object() && right.is_object()) {
    return sameObject(left.get_object(), right.get_object());
  }
  if (left.is_array() && right.is_array()) {
    return std::ranges::equal(left.get_array(), right.get_array(), sameJson);
  }
  return left == right;
}

JsonArray toJsonArray(const std::vector<std::string>& texts) {
  return JsonArray(texts.begin(), texts.end());
}

const Json* findField(const Json& message, std::string_view key) {
  const Json* found = message.is_object() ? findMember(message.get_object(), key) : nullptr;
  return found && !found->is_null() ? found : nullptr;
}

const Json& field(const Json& message, std::string_view key) {
  static const Json null;
  const Json* found = findField(message, key);
  return found ? *found : null;
}

std::string_view textField(const Json& message, std::string_view key) {
  const Json* found = findField(message, key);
  return found && found->is_string() ? std::string_view(found->get_string()) : std::string_view();
}

std::vector<std::string> textsField(const Json& message, std::string_view key) {
  std::vector<std::string> texts;
  for (const Json& item : arrayField(message, key)) {
    if (item.is_string()) texts.emplace_back(item.get_string());
  }
  return texts;
}

const JsonArray& arrayField(const Json& message, std::string_view key) {
  static const JsonArray empty;
  const Json& value = field(message, key);
  return value.is_array() ? value.get_array() : empty;
}

const JsonObject& objectField(const Json& message, std::string_view key) {
  static const JsonObject empty;
  const Json& value = field(message, key);
  return value.is_object() ? value.get_object() : empty;
}

std::optional<double> numberField(const Json& message, std::string_view key) {
  const Json& value = field(message, key);
  if (!value.is_number()) return std::nullopt;
  return static_cast<double>(widened(value));
}

std::optional<std::int64_t> integerField(const Json& message, std::string_view key) {
  boost::system::error_code error;
  const auto number = field(message, key).to_number<std::int64_t>(error);
  if (error) return std::nullopt;
  return number;
}

bool flagField(const Json& message, std::string_view key, bool if_absent) {
  const Json& value = field(message, key);
  return value.is_bool() ? value.get_bool() : if_absent;
}

}  // namespace mortise
