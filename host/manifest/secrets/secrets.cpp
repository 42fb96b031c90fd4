#include "manifest/secrets/secrets.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <span>
#include <string>

#include <mortise/text.hpp>

#include "base/numerals.hpp"
#include "manifest/toml/toml_text.hpp"

namespace mortise::manifest {
namespace {

constexpr auto secret_words = std::to_array<std::string_view>(
    {"auth", "bearer", "cookie", "credential", "credentials", "key", "token"});

constexpr auto secret_endings = std::to_array<std::string_view>(
    {"accesskey", "accesstoken", "apikey", "apitoken", "authorization", "authtoken", "bearertoken",
     "password", "secret", "secretkey", "subscriptionkey"});

// Headers and variables of these names are not refused, since stored runs may have them.
constexpr auto password_endings = std::to_array<std::string_view>({"passphrase", "passwd"});

bool endsWithAny(std::string_view letters, std::span<const std::string_view> endings) {
  return std::ranges::any_of(endings, [&](auto end) { return letters.ends_with(end); });
}

std::string lettersOf(std::string_view name) {
  std::string letters = toLower(name);
  std::erase_if(letters, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return letters;
}

/// Keys such as `gsk_4f9X...` have a long run of mixed characters, which no name has.
bool looksRandom(std::string_view word) {
  constexpr std::size_t longest_word = 19;
  return word.size() > longest_word &&
         !std::ranges::all_of(word, [](char c) { return c >= 'A' && c <= 'Z'; });
}

/// Whether `text` has a long run of both letters and digits, as a token has and a word has not.
bool hasCode(std::string_view text) {
  constexpr std::size_t shortest_code = 16;
  std::string spaced(text);
  std::ranges::replace_if(spaced, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
  return std::ranges::any_of(split(spaced, ' '), [](std::string_view run) {
    return run.size() >= shortest_code &&
           run.find_first_of(decimal_digits) != std::string_view::npos &&
           run.find_first_not_of(decimal_digits) != std::string_view::npos;
  });
}

/// Such as "none" or "8", which set how a secret is used and are none themselves.
bool isSwitch(std::string_view value) {
  constexpr auto words = std::to_array<std::string_view>({"true", "false", "none"});
  return std::ranges::count(words, toLower(value)) > 0 ||
         (value.size() < 4 && value.find_first_not_of(decimal_digits) == std::string_view::npos);
}

bool isPathOfFile(std::string_view value) {
  constexpr std::size_t longest_ending = 5;
  const std::size_t dot = value.rfind('.');
  return dot != std::string_view::npos && value.find('/') < dot &&
         value.size() - dot <= longest_ending;
}

/// Such as "customer_account_number".
bool isJoinedWords(std::string_view value) {
  return value.find_first_of("-_") != std::string_view::npos &&
         value.find_first_not_of("abcdefghijklmnopqrstuvwxyz-_") == std::string_view::npos;
}

}  // namespace

bool namesSecret(std::string_view name) {
  const std::string letters = lettersOf(name);
  return std::ranges::count(secret_words, letters) > 0 || endsWithAny(letters, secret_endings);
}

bool mayNameSecret(std::string_view name) {
  const std::string letters = lettersOf(name);
  return namesSecret(name) || endsWithAny(letters, secret_words) ||
         endsWithAny(letters, password_endings);
}

bool isSecretSetting(std::string_view name, std::string_view value) {
  constexpr std::size_t shortest_key = 20;
  const std::string letters = lettersOf(name);
  if (endsWithAny(letters, secret_endings) || endsWithAny(letters, password_endings))
    return !isSwitch(value);
  if (isPathOfFile(value) || isJoinedWords(value)) return false;
  return (namesSecret(name) && value.size() >= shortest_key) ||
         (mayNameSecret(name) && hasCode(value));
}

bool isVariableName(std::string_view text) {
  const bool starts_with_digit = text.find_first_of("0123456789") == 0;
  return isBareKey(text) && !starts_with_digit && text.find('-') == std::string_view::npos &&
         std::ranges::none_of(split(text, '_'), looksRandom);
}

}  // namespace mortise::manifest
