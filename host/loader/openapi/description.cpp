#include "loader/openapi/description.hpp"

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "base/percent.hpp"
#include "base/system/file.hpp"
#include "loader/packages/digest.hpp"
#include "loader/packages/helper.hpp"
#include "loader/packages/provenance.hpp"
#include "manifest/context.hpp"
#include "manifest/recipe/recipe.hpp"
#include "manifest/web.hpp"

namespace mortise::loader::openapi {
namespace {

constexpr std::size_t max_description_bytes = 128 * mebibyte;
constexpr int max_references_in_a_row = 32;

/// The operator's headers go with the download only if it is from the API's own server.
std::string textOf(const manifest::OpenApiSettings& settings) {
  const auto origin = manifest::originOf(settings.description);
  if (!origin) return readTextFile(settings.description, max_description_bytes);
  net::Headers headers;
  for (const auto& [name, value] : settings.headers) {
    if (origin == manifest::originOf(settings.url) &&
        std::ranges::none_of(manifest::placeholdersIn(value), manifest::isRunValue)) {
      headers.emplace_back(name, manifest::RunValues().fill(value, name));
    }
  }
  return downloadFile(settings.description, max_description_bytes, std::move(headers));
}

Json parseDescription(const std::string& text) try {
  if (text.empty()) return nullptr;
  const bool is_json = text.find('{') == text.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  return parseJson(is_json ? text : runHelper({"yaml"}, text), JsonRules::lenient);
} catch (const JsonError& error) {
  throw Error(ErrorKind::manifest, "it is not JSON or YAML: {}", error.what());
}

void addReferences(const Json& part, std::set<std::string>& references) {
  if (const JsonArray* items = part.if_array()) {
    for (const Json& item : *items) addReferences(item, references);
  } else if (const JsonObject* members = part.if_object()) {
    if (!textField(part, "$ref").empty()) references.emplace(textField(part, "$ref"));
    for (const auto& member : *members) addReferences(member.value(), references);
  }
}

}  // namespace

Description::Description(const manifest::OpenApiSettings& settings)
    : location_(settings.description), json_(parseDescription(textOf(settings))) {
  if (findField(json_, "swagger")) {
    throw Error(ErrorKind::manifest,
                "it is Swagger 2.0; convert it to OpenAPI 3, as swagger2openapi does");
  }
  if (!toText(field(json_, "openapi")).starts_with('3')) {
    throw Error(ErrorKind::manifest,
                "it is no OpenAPI description, which starts with `openapi: 3.0.3` or the like");
  }
}

const Json* Description::find(std::string_view reference) const {
  if (!reference.starts_with('#')) return nullptr;
  boost::system::error_code error;
  return json_.find_pointer(percentDecoded(reference.substr(1)), error);
}

const Json& Description::resolve(const Json& part) const {
  const Json* step = &part;
  for (int count = 0; findField(*step, "$ref"); ++count) {
    const std::string_view reference = textField(*step, "$ref");
    step = find(reference);
    if (step == nullptr || count == max_references_in_a_row) {
      throw Error(
          ErrorKind::manifest,
          "{} leads to nothing in the description; if it is in another file, bundle them into one",
          shorten(reference, 200));
    }
  }
  return *step;
}

std::string Description::serverUrl(const JsonArray& servers) const {
  const Json server = servers.empty() ? Json() : servers.front();
  std::string url(textField(server, "url"));
  for (const auto& [name, variable] : objectField(server, "variables")) {
    url = replaceAll(url, fmt::format("{{{}}}", name), toText(field(variable, "default")));
  }
  if (!manifest::originOf(url) && manifest::originOf(location_)) {
    url = net::resolveUrl(manifest::withoutQuery(location_), url.empty() ? "/" : url);
  }
  if (!manifest::originOf(url) || url.find('{') != std::string::npos) {
    throw Error(ErrorKind::manifest,
                "the description gives no whole URL for its server; set the instance's `url`");
  }
  return url;
}

std::string Description::hashOf(const Json& part) {
  std::set<std::string> reached;
  addReferences(part, reached);
  std::vector<std::string> waiting(reached.begin(), reached.end());
  while (!waiting.empty()) {
    const auto [entry, is_new] = referred_.try_emplace(std::move(waiting.back()));
    waiting.pop_back();
    if (const Json* target = is_new ? find(entry->first) : nullptr) {
      entry->second.hash = hashOfJson(*target);
      addReferences(*target, entry->second.references);
    }
    for (const std::string& further : entry->second.references) {
      if (reached.insert(further).second) waiting.push_back(further);
    }
  }
  std::string hashes = hashOfJson(part);
  for (const std::string& reference : reached) hashes += referred_[reference].hash;
  return hexSha256(hashes);
}

}  // namespace mortise::loader::openapi
