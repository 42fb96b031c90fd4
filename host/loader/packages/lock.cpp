#include "loader/packages/lock.hpp"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "base/json_codec.hpp"
#include "base/system/file.hpp"
#include "loader/packages/digest.hpp"
#include "manifest/secrets/secrets.hpp"
#include "manifest/web.hpp"
#include "types/schema/to_schema.hpp"
#include "types/signature/parse.hpp"
#include "types/validate/validate.hpp"

namespace mortise::loader {
namespace {

constexpr std::size_t max_lock_bytes = 64 * mebibyte;
constexpr std::size_t max_pinned_text = 4 * kibibyte;

constexpr std::string_view lock_shape = R"(
/** @pattern ^[0-9a-f]{64}$ */
type Hash = string;
{
  format: 1,
  plugins: Record<string, {
    version?: string,
    sha256?: Hash,
    source?: string,
    instructions?: string,
    tools?: Record<string, { sha256: Hash, description?: string, parameters?: string, hints?: string }>,
  }>,
})";

template <typename Value>
std::map<std::string, Value> entriesBelow(const std::map<std::string, Value>& all,
                                          const std::string& name) {
  const std::string prefix = keyAt(name, "");
  std::map<std::string, Value> below;
  for (const auto& [key, value] : all) {
    if (key.starts_with(prefix)) below.emplace(key.substr(prefix.size()), value);
  }
  return below;
}

/// Both texts, from a little before the first place where they differ.
std::string showDifference(std::string_view what, std::string_view before, std::string_view now) {
  constexpr std::size_t context = 60;
  const auto same =
      static_cast<std::size_t>(std::ranges::mismatch(before, now).in1 - before.begin());
  const std::size_t skipped = cutUtf8(now, same - std::min(same, context)).size();
  const auto shown = [&](std::string_view text) {
    return writeJson(Json((skipped > 0 ? "..." : "") + shorten(text.substr(skipped), 5 * context)));
  };
  return fmt::format("its {} changed from {} to {}", what, shown(before), shown(now));
}

}  // namespace

std::string keyAt(const std::string& route, const std::string& name) {
  return route.empty() ? name : route + '/' + name;
}

std::string pinOfSource(const std::string& url) {
  const std::string address = manifest::withoutQuery(url);
  if (address == url) return url;
  std::string choice;
  for (const std::string_view pair : split(std::string_view(url).substr(address.size() + 1), '&')) {
    if (!manifest::namesSecret(pair.substr(0, pair.find('=')))) choice.append(pair) += '&';
  }
  return choice.empty() ? address : fmt::format("{}?sha256:{:.16}", address, hexSha256(choice));
}

Lock Lock::within(const std::string& name) const {
  return {file, entriesBelow(pins, name), entriesBelow(stored, name), is_being_written};
}

const Pin& Lock::pinOf(const std::string& key) const {
  static const Pin& none = *new Pin;
  const auto found = pins.find(key);
  return found == pins.end() ? none : found->second;
}

std::string Lock::cure() const {
  return fmt::format("review it, and then run `mortise lock {}`",
                     file.empty() ? "AGENT" : file.filename().replace_extension(".toml").string());
}

std::filesystem::path lockFileOf(const std::filesystem::path& manifest) {
  return std::filesystem::path(manifest).replace_extension(".lock");
}

std::optional<Pins> readPins(const std::filesystem::path& file) {
  if (std::error_code ignored; !exists(symlink_status(file, ignored))) return std::nullopt;
  const auto refuse = [&](std::string_view why) {
    return Error(ErrorKind::manifest,
                 "{} is no lock: {}; restore it, or write it again with `mortise lock`",
                 file.string(), why);
  };
  try {
    const Json lock = parseJson(readTextFile(file, max_lock_bytes));
    const types::Faults faults = types::validate(*types::parseType(lock_shape), lock);
    if (!faults.empty()) throw refuse(types::describe(faults.first.front()));
    return decodeJson<Pins>(field(lock, "plugins"));
  } catch (const JsonError& error) {
    throw refuse(error.what());
  }
}

void writePins(const std::filesystem::path& file, const Pins& pins) {
  replaceFile(file, prettyJson(JsonObject{{"format", 1}, {"plugins", encodeJson(pins)}}) + '\n');
}

PinnedTool pinOfTool(const manifest::ToolDeclaration& tool) {
  return {tool.digest, shorten(tool.signature.description, max_pinned_text),
          shorten(writeJson(types::toSchema(*tool.signature.parameters)), max_pinned_text),
          fmt::format("{}, {}", nameOf(tool.effect), tool.trusted ? "trusted" : "untrusted")};
}

std::optional<std::string> describeChange(const Pin& known, const std::string& name,
                                          const PinnedTool& now) {
  const auto found = known.tools.find(name);
  if (found == known.tools.end()) {
    return "it is new, with the description " + writeJson(Json(shorten(now.description, 300)));
  }
  const PinnedTool& before = found->second;
  if (before.sha256 == now.sha256) return std::nullopt;
  std::vector<std::string> changes;
  for (const auto& [what, part] : {std::pair("description", &PinnedTool::description),
                                   {"parameters", &PinnedTool::parameters},
                                   {"hints", &PinnedTool::hints}}) {
    if (before.*part != now.*part) changes.push_back(showDifference(what, before.*part, now.*part));
  }
  if (changes.empty())
    return "something else in its definition changed, such as its address or the description of a "
           "parameter";
  return join(changes, ", and ");
}

}  // namespace mortise::loader
