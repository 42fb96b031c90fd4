// Structs to and from JSON, for the journal, the ABI and the wire. BOOST_DESCRIBE_STRUCT lists a
// struct's members, and their names are the keys. Boost's own `value_to` will not do, since it
// refuses a key that is absent or unknown, and our formats grow.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <boost/describe.hpp>
#include <boost/mp11/algorithm.hpp>

#include <mortise/json.hpp>

#include "base/names.hpp"
#include "base/units.hpp"

namespace mortise {
namespace codec {

template <typename T, template <typename...> typename Template>
inline constexpr bool is_a = false;

template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

template <typename T>
using Members = boost::describe::describe_members<T, boost::describe::mod_public |
                                                         boost::describe::mod_inherited>;

template <typename T>
constexpr bool isRequired(std::string_view key) {
  if constexpr (requires { T::required; }) {
    return std::ranges::count(T::required, key) > 0;
  }
  return false;
}

/// A member's name in quotes, and a colon.
template <typename Member>
inline constexpr auto key_bytes = [] {
  constexpr std::string_view name = Member::name;
  std::array<char, name.size() + 3> bytes{'"'};
  std::ranges::copy(std::string_view("\":"), std::ranges::copy(name, bytes.begin() + 1).out);
  return bytes;
}();

template <typename Member>
inline constexpr std::string_view key_of{key_bytes<Member>.data(), key_bytes<Member>.size()};

template <typename T>
bool hasDefault(const T& member, const T& initial) {
  if constexpr (is_a<T, std::optional>) {
    return !member;
  } else if constexpr (requires { member.empty(); }) {
    return member.empty();
  } else if constexpr (boost::describe::has_describe_members<T>::value) {
    bool all = true;
    boost::mp11::mp_for_each<Members<T>>([&](auto inner) {
      all = all && hasDefault(member.*inner.pointer, initial.*inner.pointer);
    });
    return all;
  } else {
    return member == initial;
  }
}

template <typename T>
void readNumber(const Json& json, T& value) {
  boost::system::error_code error;
  const T number = json.to_number<T>(error);
  if (!error) value = number;
}

}  // namespace codec

template <typename T>
void appendEncoded(std::string& out, const T& value);

namespace codec {

template <typename Map>
void appendMap(std::string& out, const Map& map) {
  out += '{';
  for (const auto& [key, item] : map) {
    appendJsonString(out += out.back() == '{' ? "" : ",", key);
    appendEncoded(out += ':', item);
  }
  out += '}';
}

}  // namespace codec

/// A member that has its default value is left out, unless the struct names it in a static array
/// `required`. A Duration is written in milliseconds, and a variant as whatever it holds.
template <typename T>
void appendEncoded(std::string& out, const T& value) {
  if constexpr (Named<T>) {
    appendJsonString(out, nameOf(value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    appendJsonString(out, value);
  } else if constexpr (std::is_same_v<T, Duration>) {
    appendJson(out, value.count());
  } else if constexpr (codec::is_a<T, std::optional>) {
    value ? appendEncoded(out, *value) : appendJson(out, nullptr);
  } else if constexpr (codec::is_a<T, std::variant>) {
    std::visit([&](const auto& held) { appendEncoded(out, held); }, value);
  } else if constexpr (codec::is_a<T, std::vector>) {
    out += '[';
    for (const auto& item : value) appendEncoded(out += out.back() == '[' ? "" : ",", item);
    out += ']';
  } else if constexpr (codec::is_a<T, std::map>) {
    codec::appendMap(out, value);
  } else if constexpr (boost::describe::has_describe_members<T>::value) {
    static const T& initial = *new T();  // never destroyed: runs may outlive main
    out += '{';
    boost::mp11::mp_for_each<codec::Members<T>>([&](auto member) {
      constexpr bool required = codec::isRequired<T>(decltype(member)::name);
      if (!required && codec::hasDefault(value.*member.pointer, initial.*member.pointer)) return;
      if (out.back() != '{') out += ',';
      out += codec::key_of<decltype(member)>;
      appendEncoded(out, value.*member.pointer);
    });
    out += '}';
  } else {
    appendJson(out, value);
  }
}

template <typename T>
std::string encodeText(const T& value) {
  std::string out;
  out.reserve(128);
  appendEncoded(out, value);
  return out;
}

/// For a part of a message that is put together as a value.
template <typename T>
Json encodeJson(const T& value) {
  return parseJson(encodeText(value), JsonRules::lenient);
}

template <typename T>
void decodeJson(const Json& json, T& value);

namespace codec {

template <typename Vector>
void readItems(const Json& json, Vector& items) {
  if (!json.is_array()) return;
  for (const Json& item : json.get_array()) decodeJson(item, items.emplace_back());
}

template <typename Map>
void readMap(const Json& json, Map& map) {
  if (!json.is_object()) return;
  for (const auto& member : json.get_object())
    decodeJson(member.value(), map[std::string(member.key())]);
}

template <typename T>
void readMembers(const JsonObject& object, T& value) {
  boost::mp11::mp_for_each<Members<T>>([&](auto member) {
    if (const Json* given = object.if_contains(member.name))
      decodeJson(*given, value.*member.pointer);
  });
}

}  // namespace codec

/// It never throws for what `json` holds. A key that is unknown is ignored, and one that is absent
/// or of another type leaves its member as it was. Null counts as absent, except for a Json.
template <typename T>
void decodeJson(const Json& json, T& value) {
  if constexpr (std::is_same_v<T, Json> || std::is_same_v<T, std::optional<Json>>) {
    value = json;
  } else if constexpr (std::is_same_v<T, JsonObject>) {
    if (json.is_object()) value = json.get_object();
  } else if constexpr (std::is_same_v<T, std::string>) {
    if (json.is_string()) value = std::string_view(json.get_string());
  } else if constexpr (std::is_same_v<T, bool>) {
    if (json.is_bool()) value = json.get_bool();
  } else if constexpr (std::is_arithmetic_v<T>) {
    codec::readNumber(json, value);
  } else if constexpr (std::is_same_v<T, Duration>) {
    if (json.is_int64()) value = Duration(json.get_int64());
  } else if constexpr (Named<T>) {
    value = enumNamed<T>(toText(json)).value_or(value);
  } else if constexpr (codec::is_a<T, std::optional>) {
    if (!json.is_null()) decodeJson(json, value.emplace());
  } else if constexpr (codec::is_a<T, std::vector>) {
    codec::readItems(json, value);
  } else if constexpr (codec::is_a<T, std::map>) {
    codec::readMap(json, value);
  } else if (const JsonObject* object = json.if_object()) {
    codec::readMembers(*object, value);
  }
}

template <typename T>
T decodeJson(const Json& json) {
  T value{};
  decodeJson(json, value);
  return value;
}

}  // namespace mortise
