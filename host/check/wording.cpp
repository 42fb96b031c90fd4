#include "check/wording.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include <mortise/language.hpp>
#include <mortise/text.hpp>

#include "base/words.hpp"

namespace mortise::check {
namespace {

// Each list has a space between its words.

constexpr std::string_view vague_words =
    "a action all api call command data do exec execute fetch fn func function get go handle "
    "handler helper info input invoke it item main manage misc my object op operation perform "
    "process query request result run set something stuff task test the thing tool update util "
    "value work";

constexpr auto synonyms = std::to_array<std::string_view>(
    {"get fetch load lookup obtain read retrieve show", "search find query",
     "create add insert make new", "delete erase remove", "set change edit modify update"});

constexpr std::string_view leading_verbs =
    "add calculate cancel check convert create delete download fetch find get list lookup open "
    "read remove retrieve save search send set show start stop update upload write";

/// Endings that turn a verb into another single word: "add" + "ress" is not two words.
constexpr std::string_view word_endings =
    "able back book box ed en ener ening er ers ible iness ing ings ion ition lation led list "
    "mark me out over point ress resses sum ted ter ting tings tle tlement up";

constexpr std::string_view dangerous_verbs =
    "buy charge delete deploy destroy drop erase exec execute kill pay publish purchase purge "
    "reboot refund remove revoke rm sell send shell shutdown terminate transfer truncate wipe "
    "withdraw";

constexpr std::string_view long_text_names =
    "article body content contents diff document essay html markdown patch script";

constexpr std::string_view invented_names =
    "account apikey email guid iban id ids password phone recipient recipients secret token "
    "username uuid";

constexpr std::string_view source_words =
    "ask from gave given gives listed lists provided returned returns shown shows";

constexpr std::size_t longest_short_text = 2000;
constexpr std::size_t longest_single_line = 20000;

bool isListed(std::string_view word, std::string_view list) {
  return std::ranges::count(split(list, ' '), word) > 0;
}

bool anyListed(const std::vector<std::string>& candidates, std::string_view list) {
  return std::ranges::any_of(candidates, [&](const auto& word) { return isListed(word, list); });
}

bool hasPhrase(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](auto part) { return containsIgnoringCase(text, part); });
}

/// The words of a name, without its digits.
std::vector<std::string> plainWordsOf(std::string_view name) {
  std::string letters(name);
  std::ranges::replace_if(letters, [](unsigned char c) { return std::isalpha(c) == 0; }, ' ');
  return wordsOfName(letters);
}

/// Drops filler words, and replaces each synonym by its group, so that synonyms compare equal.
std::vector<std::string> meaningOf(const std::vector<std::string>& said) {
  std::vector<std::string> meaning;
  for (const std::string& word : said) {
    if (isListed(word, "a an the of for given")) continue;
    const auto* group =
        std::ranges::find_if(synonyms, [&](auto list) { return isListed(word, list); });
    meaning.emplace_back(group == synonyms.end() ? std::string_view(word) : *group);
  }
  return meaning;
}

std::set<std::string> meaningOfDescription(std::string_view description) {
  const std::vector<std::string> meaning = meaningOf(words(description));
  return {meaning.begin(), meaning.end()};
}

std::string descriptionOf(const types::Property& parameter) {
  return parameter.type->description + ' ' + types::resolved(*parameter.type).description;
}

}  // namespace

bool isVague(std::string_view name) {
  return std::ranges::all_of(plainWordsOf(name), [](const std::string& word) {
    return word.size() == 1 || isListed(word, vague_words);
  });
}

std::optional<std::string> splitRunTogether(std::string_view name) {
  const std::vector<std::string> parts = plainWordsOf(name);
  if (parts.size() != 1) return std::nullopt;
  const std::string& whole = parts.front();
  for (const std::string_view verb : split(leading_verbs, ' ')) {
    if (!whole.starts_with(verb) || whole.size() < verb.size() + 3) continue;
    std::string rest = whole.substr(verb.size());
    if (isListed(rest, word_endings)) continue;
    rest[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(rest[0])));
    return std::string(verb) + rest;
  }
  return std::nullopt;
}

bool namesOverlap(std::string_view left, std::string_view right) {
  return meaningOf(plainWordsOf(left)) == meaningOf(plainWordsOf(right));
}

bool descriptionsOverlap(std::string_view left, std::string_view right) {
  const auto ours = meaningOfDescription(left);
  const auto theirs = meaningOfDescription(right);
  const auto shared = static_cast<std::size_t>(
      std::ranges::count_if(ours, [&](const std::string& word) { return theirs.contains(word); }));
  // At least three quarters of all the distinct words must be in both.
  return shared > 0 && shared * 4 >= (ours.size() + theirs.size() - shared) * 3;
}

bool soundsDangerous(const types::Signature& tool, bool reads) {
  const std::vector<std::string> name =
      plainWordsOf(splitRunTogether(tool.name).value_or(tool.name));
  if (reads) return !name.empty() && isListed(name.front(), dangerous_verbs);
  return anyListed(name, dangerous_verbs) ||
         hasPhrase(tool.description, {"irreversibl", "permanently", "be undone", "for good"});
}

bool asksToConfirm(std::string_view description) {
  const std::vector<std::string> said = words(description);
  const bool seeks_consent = anyListed(said, "approval confirm confirmation consent permission") ||
                             hasPhrase(description, {"ask the user", "check with the user"});
  return (seeks_consent && anyListed(said, "always before first only must require requires")) ||
         hasPhrase(description, {"confirm with", "to confirm", "for confirmation", "ask first",
                                 "ask before", "has confirmed"});
}

bool holdsLongText(const types::Property& parameter) {
  const types::Type& type = types::resolved(*parameter.type);
  if (!types::isOnly(type, types::Kind::string) || type.choices) return false;
  const auto& own_limit = parameter.type->string.max_length;
  const auto limit = own_limit ? own_limit : type.string.max_length;
  if (limit && *limit <= longest_short_text) return false;
  const std::vector<std::string> name = plainWordsOf(parameter.name);
  return limit > longest_single_line || (!name.empty() && isListed(name.back(), long_text_names)) ||
         hasPhrase(descriptionOf(parameter),
                   {"whole text", "full text", "entire", "source code"}) ||
         isListed(toLower(parameter.name), "code sourcecode source_code");
}

bool invitesInvention(const types::Property& parameter) {
  const types::Type& type = types::resolved(*parameter.type);
  if (type.choices || types::isOnly(type, types::Kind::boolean)) return false;
  if (anyListed(words(descriptionOf(parameter)), source_words)) return false;
  std::vector<std::string> name = plainWordsOf(parameter.name);
  if (name.size() > 1 && isListed(name.back(), "address key number")) {
    name.pop_back();
    if (name.back() == "api" || name.back() == "card") return true;
  }
  return (!name.empty() && isListed(name.back(), invented_names)) ||
         isListed(type.string.format, "email uuid");
}

}  // namespace mortise::check
