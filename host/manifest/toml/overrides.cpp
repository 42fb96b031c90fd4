#include "manifest/toml/overrides.hpp"

#include "manifest/toml/toml.hpp"

namespace mortise::manifest {
namespace {

using types::Path;

/// Parses `line` as exactly one TOML assignment. Otherwise it gives nothing, and reports nothing.
std::optional<Setting> parseAssignment(const std::string& line) {
  Diagnostics diagnostics;
  auto document = parseToml(line, {}, diagnostics);
  if (!document || !diagnostics.empty() || document->root.value.get_object().size() != 1) {
    return std::nullopt;
  }
  return std::move(document->root);
}

std::optional<Path> parseKey(std::string_view key) {
  if (key.find_first_of("\n#") != std::string_view::npos) return std::nullopt;
  const auto setting = parseAssignment(fmt::format("{} = 0", key));
  if (!setting) return std::nullopt;
  // `a.b.c = 0` has the places a, a.b and a.b.c, and the whole path sorts last.
  return setting->places.rbegin()->first;
}

Setting parseValue(std::string_view text) {
  if (const auto assignment = parseAssignment(fmt::format("value = {}", text))) {
    Setting setting = assignment->at({"value"});
    if (!setting.value.is_string()) setting.as_text[Path()] = text;
    // A string that had no quotes was a TOML date. Keep that as it was typed.
    const bool is_date = setting.value.is_string() && trim(text).find_first_of("\"'") != 0;
    if (!is_date) return setting;
  }
  return {.value = Json(text), .places = {{Path(), Place()}}};
}

/// The table that holds `path`, made if need be; or null if something else is in the way.
JsonObject* tableFor(Document& document, const Path& path, const Place& place) {
  JsonObject* table = &document.root.value.get_object();
  for (Path outer; outer.size() + 1 < path.size();) {
    outer.push_back(path[outer.size()]);
    const auto [entry, is_new] = table->emplace(std::get<std::string>(outer.back()), JsonObject());
    if (is_new) document.root.places[outer] = place;
    table = entry->value().if_object();
    if (!table) {
      document.diagnostics.add(place, "{} is not a table; set the whole of it",
                               types::describe(outer));
      return nullptr;
    }
  }
  return table;
}

void forgetOrigins(Document& document, const Path& path) {
  const auto replaced = [&](const auto& entry) { return isWithin(entry.first, path); };
  std::erase_if(document.quotes, replaced);
  std::erase_if(document.root.places, replaced);
  std::erase_if(document.root.as_text, replaced);
}

}  // namespace

void applyOverride(Document& document, std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  const std::string_view key = trim(assignment.substr(0, equals));
  const Place place{fmt::format("--set {}", shorten(mendUtf8(key), 200))};
  const auto path = parseKey(key);
  if (!path || equals == std::string_view::npos) {
    document.diagnostics.add(place, "expected KEY=VALUE, such as model.name=qwen3");
    return;
  }
  if (!isUtf8(assignment)) {
    document.diagnostics.add(place, "the value is not UTF-8");
    return;
  }
  JsonObject* table = tableFor(document, *path, place);
  if (!table) return;

  Setting setting = parseValue(assignment.substr(equals + 1));
  forgetOrigins(document, *path);
  (*table)[std::get<std::string>(path->back())] = std::move(setting.value);
  for (const auto& [inner, unused] : setting.places) {
    Path whole = *path;
    whole.insert(whole.end(), inner.begin(), inner.end());
    document.root.places[whole] = place;
  }
  if (!setting.as_text.empty()) document.root.as_text[*path] = setting.as_text.begin()->second;
}

}  // namespace mortise::manifest
