#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "base/names.hpp"
#include "base/units.hpp"
#include "manifest/toml/document.hpp"
#include "types/signature/parse.hpp"

namespace mortise::manifest {

/// A view of one table, or array, of a document whose shape has been checked. What is faulty reads
/// as absent, so a reader needs no branches for it and defaults stay in place.
class Table {
 public:
  using Key = types::Path::value_type;

  explicit Table(Document& document, types::Path path = {})
      : document_(&document), path_(std::move(path)) {}

  Table operator[](const Key& key) const { return Table(*document_, below(path_, key)); }
  std::vector<std::string> keys() const;
  std::size_t itemCount() const;

  /// Whether the key was written, soundly or not.
  bool has(const Key& key) const;
  bool isFaulty(const Key& key) const;

  /// The value, or null if it is absent or faulty.
  const Json* find(const Key& key) const;

  /// The value as it was written, if it holds that of an `${env.NAME}`; or else null.
  const std::string* unexpanded(const Key& key) const;

  Place place() const { return document_->root.placeOf(path_); }
  Setting setting() const { return document_->root.at(path_); }

  template <typename... Args>
  void report(const Key& key, fmt::format_string<Args...> format, Args&&... args) const {
    document_->report(below(path_, key), fmt::format(format, std::forward<Args>(args)...));
  }

  // Each `read` leaves the field as it is, and returns false, if the key is absent or faulty.

  bool read(const Key& key, std::string& field) const;
  bool read(const Key& key, bool& field) const;
  bool read(const Key& key, Duration& field) const;
  bool read(const Key& key, JsonObject& field) const;
  bool read(const Key& key, JsonArray& field) const;
  bool read(const Key& key, Reference& field) const;

  /// A size such as "32KiB".
  bool read(const Key& key, std::size_t& field) const;

  /// A path that is relative to `folder`.
  bool read(const Key& key, std::filesystem::path& field,
            const std::filesystem::path& folder) const;

  /// A plain number. The unsigned std::size_t is read as a size, above.
  template <typename Value>
    requires std::is_signed_v<Value>
  bool read(const Key& key, Value& field) const {
    const Json* value = find(key);
    if (!value) return false;
    boost::system::error_code error;
    const auto number = value->to_number<Value>(error);
    if (!error) field = number;
    return !error;
  }

  template <typename Enum, std::size_t Count>
  bool read(const Key& key, Enum& field, const EnumNames<Enum, Count>& names) const {
    std::string name;
    if (!read(key, name)) return false;
    field = names.find(name).value_or(field);
    return true;
  }

  template <typename Value, typename... How>
  bool read(const Key& key, std::optional<Value>& field, const How&... how) const {
    Value value{};
    if (!read(key, value, how...)) return false;
    field = std::move(value);
    return true;
  }

  /// What `parser` makes of the string at `key`. A SyntaxError is reported at its place in the
  /// file.
  template <typename Parser>
  auto parse(const Key& key, Parser parser) const -> std::optional<decltype(parser(""))> {
    try {
      if (std::string text; read(key, text)) return parser(text);
    } catch (const types::SyntaxError& error) {
      reportSyntax(key, error);
    }
    return std::nullopt;
  }

  /// The type that the string at `key` describes, which must be an object type; or null.
  types::TypePtr objectType(const Key& key, const types::NamedTypes& known = {}) const;

 private:
  void reportSyntax(const Key& key, const types::SyntaxError& error) const;

  /// ", got VALUE", unless the value may be a secret.
  std::string echo(const Key& key) const;

  Document* document_;
  types::Path path_;
};

}  // namespace mortise::manifest
