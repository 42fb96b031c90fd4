#include "manifest/secrets/written_keys.hpp"

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include <mortise/text.hpp>

#include "manifest/secrets/secrets.hpp"
#include "manifest/web.hpp"

namespace mortise::manifest {
namespace {

bool isWrittenKey(std::string_view name, std::string_view value) {
  if (value.find("${") != std::string_view::npos) return false;
  return isSecretSetting(name, value) || holdsPassword(value);
}

/// `name` is that of the setting at `key`, or of the list that it is in.
void refuseKeysInSetting(const Table& holder, const Table::Key& key, std::string_view name) {
  const Json* value = holder.find(key);
  if (!value || value->is_bool() || holder.unexpanded(key)) return;
  if (value->is_structured()) {
    const Table parts = holder[key];
    for (const std::string& member : parts.keys()) refuseKeysInSetting(parts, member, member);
    for (std::size_t item = 0; item < parts.itemCount(); ++item)
      refuseKeysInSetting(parts, item, name);
  } else if (isWrittenKey(name, toText(*value))) {
    holder.report(key, "{}", key_in_manifest);
  }
}

bool isKeyForFlag(std::string_view name, std::string_view value) {
  const bool is_path = value.starts_with('/') || value.starts_with('.') || value.starts_with('~');
  const bool takes_no_value = name.starts_with("--no-") || name.starts_with("--ask-");
  const bool is_prose = name.find(' ') != std::string_view::npos;
  return !is_path && !takes_no_value && !is_prose && isWrittenKey(name, value);
}

/// A word may have names in it, as `--env=NAME=value` and `Name: value` do. If it is no assignment,
/// its name may be the flag before it.
bool isKeyInCommand(std::string_view before, std::string_view word) {
  if (word.find("${") != std::string_view::npos) return false;
  if (holdsPassword(word)) return true;
  std::string_view rest = word.substr(0, word.find_last_not_of('=') + 1);  // less base64's padding
  const bool follows_flag = before.starts_with('-') && before.find('=') == std::string_view::npos;
  const bool is_bare = !word.starts_with('-') && rest.find('=') == std::string_view::npos;
  if (follows_flag && is_bare && isKeyForFlag(before, word)) return true;
  for (int names = 0; names < 2; ++names) {
    const std::size_t mark = rest.find_first_of("=:");
    if (mark == std::string_view::npos) break;
    const std::string_view name = rest.substr(0, mark);
    rest = trim(rest.substr(mark + 1));
    if (isKeyForFlag(name, rest)) return true;
  }
  return false;
}

void refuseKeysInCommand(const Table& words) {
  std::string before;
  for (std::size_t index = 0; index < words.itemCount(); ++index) {
    const Json* value = words.find(index);
    std::string word = value ? toText(*value) : "";
    if (!words.unexpanded(index) && isKeyInCommand(before, word))
      words.report(index, "{}", key_in_manifest);
    before = std::move(word);
  }
}

}  // namespace

void refuseKeysForPlugins(const Table& root) {
  refuseKeysInSetting(root, "strategy", "");
  for (const char* section : {"plugins", "tools"}) {
    for (const std::string& name : root[section].keys()) {
      for (const char* key : {"config", "bind"}) refuseKeysInSetting(root[section][name], key, "");
    }
  }
  for (const std::string& name : root["plugins"].keys())
    refuseKeysInCommand(root["plugins"][name]["command"]);
}

}  // namespace mortise::manifest
