#include "manifest/toml/setting.hpp"

#include <algorithm>
#include <utility>

#include <mortise/text.hpp>

#include "manifest/secrets/secrets.hpp"

namespace mortise::manifest {
namespace {

using types::Path;

template <typename Value>
Value* findPart(Value& whole, const Path& path) {
  Value* part = &whole;
  for (const auto& step : path) {
    if (const auto* key = std::get_if<std::string>(&step)) {
      part = part->is_object() ? part->get_object().if_contains(*key) : nullptr;
    } else {
      part = part->is_array() ? part->get_array().if_contains(std::get<1>(step)) : nullptr;
    }
    if (!part) return nullptr;
  }
  return part;
}

Path relativeTo(const Path& outer, const Path& path) {
  return {path.begin() + std::ssize(outer), path.end()};
}

/// The entries at and below `outer`, with their paths made relative to it.
template <typename Value>
std::map<Path, Value> entriesWithin(const std::map<Path, Value>& all, const Path& outer) {
  std::map<Path, Value> within;
  for (auto it = all.lower_bound(outer); it != all.end() && isWithin(it->first, outer); ++it) {
    within.emplace(relativeTo(outer, it->first), it->second);
  }
  return within;
}

bool mayLeadToSecret(const Path& path) {
  return std::ranges::any_of(path, [](const auto& step) {
    const auto* key = std::get_if<std::string>(&step);
    return key && (mayNameSecret(*key) || *key == "key_env" || *key == "headers" || *key == "url");
  });
}

bool mayHoldSecret(const Setting& setting, const Path& path) {
  const auto& places = setting.places;
  for (auto it = places.lower_bound(path); it != places.end() && isWithin(it->first, path); ++it) {
    if (setting.unexpanded.contains(it->first) || mayLeadToSecret(it->first)) return true;
  }
  return false;
}

bool hasFaultWithin(const types::Type& type, const Json& value, const Path& path) {
  return std::ranges::any_of(types::validate(type, value).first,
                             [&](const types::Fault& fault) { return isWithin(fault.path, path); });
}

}  // namespace

const Json* Setting::find(const Path& path) const {
  return findPart(value, path);
}

Json* Setting::find(const Path& path) {
  return findPart(value, path);
}

Place Setting::placeOf(const Path& path) const {
  for (Path around = path;; around.pop_back()) {
    if (const auto found = places.find(around); found != places.end()) return found->second;
    if (around.empty()) return {};
  }
}

Setting Setting::at(const Path& path) const {
  Setting part{.places = entriesWithin(places, path),
               .unexpanded = entriesWithin(unexpanded, path),
               .as_text = entriesWithin(as_text, path)};
  if (const Json* found = find(path)) part.value = *found;
  part.places[Path()] = placeOf(path);
  for (auto it = faulty.lower_bound(path); it != faulty.end() && isWithin(*it, path); ++it) {
    part.faulty.insert(relativeTo(path, *it));
  }
  if (isFaulty(path)) {
    part.value = JsonObject();
    part.faulty.emplace();
  }
  return part;
}

Json Setting::shown() const {
  Json copy = value;
  for (const auto& [path, text] : unexpanded) {
    if (Json* part = findPart(copy, path)) *part = text;
  }
  return copy;
}

bool Setting::isFaulty(const Path& path) const {
  if (faulty.empty()) return false;
  for (Path around = path;; around.pop_back()) {
    if (faulty.contains(around)) return true;
    if (around.empty()) return false;
  }
}

void Setting::suitOverrides(const types::Type& type) {
  for (const auto& [path, text] : as_text) {
    Json* part = find(path);
    if (!part || !hasFaultWithin(type, value, path)) continue;
    // Try the override as a string, and put the TOML value back if the string does not fit either.
    Json as_toml = std::exchange(*part, Json(text));
    if (hasFaultWithin(type, value, path)) *part = std::move(as_toml);
  }
}

types::Faults Setting::faults(const types::Type& type) const {
  const auto conceal = [this](const Path& path) -> std::optional<std::string> {
    if (!mayHoldSecret(*this, path)) return std::nullopt;
    return unexpanded.contains(path) ? "a string from the environment" : "something else";
  };
  types::Faults found = types::validate(type, value, {.wrote_toml = true, .conceal = conceal});
  found.count -=
      std::erase_if(found.first, [&](const types::Fault& fault) { return isFaulty(fault.path); });
  return found;
}

bool Setting::check(const types::Type& type, std::string_view name,
                    Diagnostics& diagnostics) const {
  const types::Faults found = faults(type);
  for (const types::Fault& fault : found.first) {
    const std::string path = types::describe(fault.path);
    const bool needs_dot = !name.empty() && !path.empty() && !path.starts_with('[');
    diagnostics.add(placeOf(fault.path), "{}{}{}: {}", name, needs_dot ? "." : "", path,
                    fault.message);
  }
  if (const std::size_t more = found.count - found.first.size(); more > 0) {
    diagnostics.add(placeOf(), "{} has {} more faults", name, more);
  }
  return found.empty() && faulty.empty();
}

bool isWithin(const Path& path, const Path& outer) {
  return std::ranges::mismatch(outer, path).in1 == outer.end();
}

}  // namespace mortise::manifest
