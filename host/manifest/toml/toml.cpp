#include "manifest/toml/toml.hpp"

#include <cmath>
#include <sstream>

#include <toml++/toml.h>

#include "manifest/toml/file.hpp"
#include "manifest/toml/toml_text.hpp"

namespace mortise::manifest {
namespace {

// Every part keeps its whole path, so these bound the memory that a file can ask for.
constexpr std::size_t max_depth = 64;
constexpr std::size_t max_path_bytes = 4 * kibibyte;

Position startOf(const toml::source_region& region) {
  return {region.begin.line, region.begin.column};
}

class Converter {
 public:
  Converter(Document& document, std::string file) : document_(document), file_(std::move(file)) {}

  Json convert(const toml::node& node, Position position) {
    document_.root.places[path_] = {file_, position.line, position.column};
    if (const auto* table = node.as_table()) return convertTable(*table);
    if (const auto* array = node.as_array()) return convertArray(*array);
    if (const auto* flag = node.as_boolean()) return flag->get();
    if (const auto* integer = node.as_integer()) return integer->get();
    if (const auto* number = node.as_floating_point()) {
      if (std::isfinite(number->get())) return number->get();
      document_.report(path_, "must be a finite number");
      return nullptr;
    }
    if (const auto* text = node.as_string()) {
      document_.quotes[path_] = startOf(node.source());
      return Json(text->get());
    }
    std::ostringstream date;
    date << toml::node_view(node);
    return Json(date.str());
  }

 private:
  JsonObject convertTable(const toml::table& table) {
    // toml++ sorts a table by key, but the order in the file matters, as it does for [plugins].
    std::map<toml::source_position, const toml::key*> in_file_order;
    for (const auto& [key, node] : table) in_file_order.emplace(key.source().begin, &key);

    JsonObject object;
    for (const auto& [position, key] : in_file_order) {
      path_bytes_ += key->length();
      object[key->str()] = descend(std::string(key->str()), *table.get(*key), key->source());
      path_bytes_ -= key->length();
    }
    return object;
  }

  JsonArray convertArray(const toml::array& array) {
    JsonArray items;
    for (const toml::node& item : array)
      items.push_back(descend(items.size(), item, item.source()));
    return items;
  }

  Json descend(types::Path::value_type step, const toml::node& node,
               const toml::source_region& region) {
    if (path_.size() == max_depth || path_bytes_ > max_path_bytes) {
      const std::string complaint =
          fmt::format("past the limit of {} levels, or of {} for a key with those around it",
                      max_depth, formatSize(max_path_bytes));
      throw TomlError(startOf(region), complaint);
    }
    path_.push_back(std::move(step));
    Json value = convert(node, startOf(region));
    path_.pop_back();
    return value;
  }

  Document& document_;
  std::string file_;
  types::Path path_;
  std::size_t path_bytes_ = 0;
};

toml::table parseTable(std::string_view text) {
  if (text.size() > max_manifest_bytes) {
    throw TomlError({}, fmt::format("past the limit of {}", formatSize(max_manifest_bytes)));
  }
  limitParts(text);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw explainTomlError(text, startOf(error.source()), error.description());
  }
}

}  // namespace

std::optional<Document> parseToml(std::string_view text, const std::string& file,
                                  Diagnostics& diagnostics) {
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  try {
    Document document{.text = text, .diagnostics = diagnostics};
    document.root.value = Converter(document, file).convert(parseTable(text), {});
    return document;
  } catch (const TomlError& fault) {
    diagnostics.add({file, fault.position().line, fault.position().column}, "{}", fault.what());
    return std::nullopt;
  }
}

}  // namespace mortise::manifest
