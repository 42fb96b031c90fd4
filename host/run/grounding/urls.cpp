#include "run/grounding/urls.hpp"

#include <algorithm>
#include <cctype>

#include <mortise/text.hpp>

#include "base/words.hpp"
#include "run/grounding/plausibility.hpp"

namespace mortise::run {
namespace {

constexpr std::string_view word_breaks = " \t\r\n";
constexpr std::string_view marks_before_url = "\"'`<([{*";
constexpr std::string_view marks_after_url = "\"'`>)]}*.,;:!?";

bool isLetterOrDigit(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0;
}

std::string_view withoutMarks(std::string_view word) {
  while (!word.empty() && isAmong(word.front(), marks_before_url)) word.remove_prefix(1);
  while (!word.empty() && isAmong(word.back(), marks_after_url)) word.remove_suffix(1);
  return word;
}

/// A name with a dot and nothing after it, such as "notes.txt", is more often a file's.
bool looksLikeUrl(std::string_view word) {
  const std::string start = toLower(word.substr(0, 6));
  if (word.find(":/") != std::string_view::npos) return true;
  for (const std::string_view opening : {"http:", "https:", "www.", "//"}) {
    if (start.starts_with(opening)) return true;
  }
  const std::size_t at = word.find('@');
  if (at != std::string_view::npos && word.find(':') < at && !start.starts_with("mailto"))
    return true;
  const std::size_t host_end = word.find_first_of("/?#:");
  if (host_end == std::string_view::npos) return false;
  const std::vector<std::string_view> labels = split(word.substr(0, host_end), '.');
  if (labels.size() < 2 || labels.front().empty() || labels.back().empty()) return false;
  const bool is_number = labels.back().find_first_not_of("0123456789") == std::string_view::npos;
  return !is_number || labels.size() == 4;
}

/// Such as "key.example.org". With two labels there is no room for data beside the owner's name.
bool looksLikeHost(std::string_view text) {
  const auto belongs = [](char c) { return isLetterOrDigit(c) || isAmong(c, ".-_"); };
  return std::ranges::count(text, '.') >= 2 && std::ranges::all_of(text, belongs) &&
         std::isalpha(static_cast<unsigned char>(text.back())) != 0;
}

void addUrlsOfText(std::string_view name, std::string_view text, std::vector<std::string>& urls) {
  text = trim(text);
  // A tool that takes a URL may well encode the spaces in it, and send all that follows them.
  if (!text.empty() && (namesUrl(name) || looksLikeHost(text) ||
                        looksLikeUrl(text.substr(0, text.find_first_of(word_breaks))))) {
    urls.emplace_back(text);
    return;
  }
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find_first_of(word_breaks, start), text.size());
    const std::string_view word = withoutMarks(text.substr(start, end - start));
    if (looksLikeUrl(word)) urls.emplace_back(word);
  }
}

void addUrls(std::string_view name, const Json& value, std::vector<std::string>& urls) {
  if (value.is_string()) {
    addUrlsOfText(name, value.get_string(), urls);
  } else if (value.is_array()) {
    for (const Json& item : value.get_array()) addUrls(name, item, urls);
  } else if (value.is_object()) {
    for (const auto& [key, member] : value.get_object()) {
      addUrlsOfText("", key, urls);
      addUrls(key, member, urls);
    }
  }
}

/// Whether the model chose the value, and could have written anything.
bool isFree(const types::Type& parameters, std::string_view name, const Json& value) {
  const types::Property* parameter = types::findProperty(parameters, name);
  if (!parameter) return true;
  const Json* usual = types::defaultOf(*parameter->type);
  return !types::resolved(*parameter->type).choices && !(usual && sameJson(*usual, value));
}

/// A member of an object counts even if it is a number, since its key is a text.
std::size_t countTexts(const Json& value) {
  std::size_t count = value.is_string() && !value.get_string().empty() ? 1 : 0;
  if (value.is_array()) {
    for (const Json& item : value.get_array()) count += countTexts(item);
  } else if (value.is_object()) {
    for (const auto& member : value.get_object())
      count += std::max<std::size_t>(countTexts(member.value()), 1);
  }
  return count;
}

bool startsUrl(std::string_view before) {
  return before.empty() || before.ends_with("://") ||
         !(isLetterOrDigit(before.back()) || isAmong(before.back(), "./-_@%~"));
}

bool endsUrl(std::string_view after) {
  const std::size_t next = after.find_first_not_of("/.,;:!?'*_");
  return next == std::string_view::npos ||
         !(isLetterOrDigit(after[next]) || isAmong(after[next], "-@%~#&=+$"));
}

}  // namespace

std::vector<std::string> urlsIn(const types::Type& parameters, const JsonObject& arguments) {
  std::vector<std::string> urls;
  for (const auto& [name, value] : arguments) {
    if (isFree(parameters, name, value)) addUrls(name, value, urls);
  }
  return urls;
}

std::optional<std::string> textBesideUrl(const types::Type& parameters,
                                         const JsonObject& arguments) {
  bool has_url = false;
  std::optional<std::string> beside;
  for (const auto& [name, value] : arguments) {
    if (!isFree(parameters, name, value)) continue;
    std::vector<std::string> urls;
    addUrls(name, value, urls);
    has_url |= !urls.empty();
    if (countTexts(value) > urls.size()) beside = name;
  }
  return has_url ? beside : std::nullopt;
}

std::string_view bareUrl(std::string_view url) {
  for (const std::string_view scheme : {"https://", "http://"}) {
    if (url.starts_with(scheme)) url.remove_prefix(scheme.size());
  }
  if (url.ends_with('/')) url.remove_suffix(1);
  return url;
}

bool holdsUrl(std::string_view text, std::string_view bare) {
  for (std::size_t at = 0; (at = text.find(bare, at)) != std::string_view::npos; ++at) {
    if (startsUrl(text.substr(0, at)) && endsUrl(text.substr(at + bare.size()))) return true;
  }
  return false;
}

}  // namespace mortise::run
