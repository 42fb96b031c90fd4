#include "manifest/toml/table.hpp"

#include <algorithm>

#include "manifest/toml/toml_text.hpp"

namespace mortise::manifest {
namespace {

constexpr Duration longest_duration = std::chrono::days(365);
constexpr std::size_t largest_size = 64 * mebibyte;

template <typename Value, typename Field>
bool assignIfAny(const Value* value, Field& field) {
  if (value) field = *value;
  return value != nullptr;
}

}  // namespace

std::vector<std::string> Table::keys() const {
  std::vector<std::string> keys;
  if (const Json* value = document_->root.find(path_); value && value->is_object()) {
    for (const auto& entry : value->get_object()) keys.emplace_back(entry.key());
  }
  return keys;
}

std::size_t Table::itemCount() const {
  const Json* value = document_->root.find(path_);
  return value && value->is_array() ? value->get_array().size() : 0;
}

bool Table::has(const Key& key) const {
  return document_->root.find(below(path_, key)) != nullptr;
}

bool Table::isFaulty(const Key& key) const {
  return document_->root.isFaulty(below(path_, key));
}

const Json* Table::find(const Key& key) const {
  return isFaulty(key) ? nullptr : document_->root.find(below(path_, key));
}

const std::string* Table::unexpanded(const Key& key) const {
  const auto found = document_->root.unexpanded.find(below(path_, key));
  return found == document_->root.unexpanded.end() ? nullptr : &found->second;
}

bool Table::read(const Key& key, std::string& field) const {
  const Json* value = find(key);
  if (!value || !value->is_string()) return false;
  field = toText(*value);
  return true;
}

bool Table::read(const Key& key, bool& field) const {
  const Json* value = find(key);
  return value && assignIfAny(value->if_bool(), field);
}

bool Table::read(const Key& key, Duration& field) const {
  const Json* value = find(key);
  if (!value) return false;
  const auto duration = parseDuration(toText(*value));
  if (!duration || *duration < Duration(1) || *duration > longest_duration) {
    report(key, "expected a duration from 1ms to {} such as \"30s\", in ms, s, m, h or d{}",
           formatDuration(longest_duration), echo(key));
    return false;
  }
  field = *duration;
  return true;
}

bool Table::read(const Key& key, JsonObject& field) const {
  const Json* value = find(key);
  return value && assignIfAny(value->if_object(), field);
}

bool Table::read(const Key& key, JsonArray& field) const {
  const Json* value = find(key);
  return value && assignIfAny(value->if_array(), field);
}

bool Table::read(const Key& key, Reference& field) const {
  if (!read(key, field.name)) return false;
  field.place = (*this)[key].place();
  return true;
}

bool Table::read(const Key& key, std::size_t& field) const {
  const Json* value = find(key);
  if (!value) return false;
  const auto size = parseSize(toText(*value));
  if (!size || *size == 0 || *size > largest_size) {
    report(key, "expected a size from 1B to {} such as \"32KiB\", in B, KB, KiB, MB or MiB{}",
           formatSize(largest_size), echo(key));
    return false;
  }
  field = *size;
  return true;
}

bool Table::read(const Key& key, std::filesystem::path& field,
                 const std::filesystem::path& folder) const {
  std::string text;
  if (!read(key, text)) return false;
  // "..\tools\new" is sound TOML, but holds a tab and a line break.
  if (std::ranges::any_of(text, [](unsigned char c) { return c < ' '; })) {
    report(key, "holds a control character, perhaps from {}", stray_backslash);
    return false;
  }
  field = folder / text;
  return true;
}

types::TypePtr Table::objectType(const Key& key, const types::NamedTypes& known) const {
  auto type = parse(key, [&](std::string_view text) { return types::parseType(text, known); });
  if (!type) return nullptr;
  if (types::isOnly(types::resolved(**type), types::Kind::object)) return std::move(*type);
  report(key, "must be an object type, such as '{{ name: string }}'");
  return nullptr;
}

void Table::reportSyntax(const Key& key, const types::SyntaxError& error) const {
  const types::Path path = below(path_, key);
  if (unexpanded(key)) {
    report(key, "is not a sound type once its variables are expanded");
  } else {
    document_->report(path, error.what(), document_->placeInString(path, error.offset()));
  }
}

std::string Table::echo(const Key& key) const {
  if (unexpanded(key)) return ", got a string from the environment";
  const Json& value = *find(key);
  return value.is_structured() ? "" : ", got " + shorten(writeJson(value), 60);
}

}  // namespace mortise::manifest
