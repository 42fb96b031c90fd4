#include "manifest/secrets/secrets.hpp"

#include <algorithm>
#include <array>
#include <string>

#include <mortise/text.hpp>

#include "manifest/toml/toml_text.hpp"

namespace mortise::manifest {
namespace {

constexpr auto secret_words = std::to_array<std::string_view>(
    {"auth", "bearer", "cookie", "credential", "credentials", "key", "token"});

constexpr auto secret_endings = std::to_array<std::string_view>(
    {"accesskey", "accesstoken", "apikey", "apitoken", "authorization", "authtoken", "bearertoken",
     "password", "secret", "secretkey", "subscriptionkey"});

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

}  // namespace

bool namesSecret(std::string_view name) {
  const std::string letters = lettersOf(name);
  return std::ranges::count(secret_words, letters) > 0 ||
         std::ranges::any_of(secret_endings, [&](auto end) { return letters.ends_with(end); });
}

bool mayNameSecret(std::string_view name) {
  const std::string letters = lettersOf(name);
  return namesSecret(name) ||
         std::ranges::any_of(secret_words, [&](auto end) { return letters.ends_with(end); });
}

bool isVariableName(std::string_view text) {
  const bool starts_with_digit = text.find_first_of("0123456789") == 0;
  return isBareKey(text) && !starts_with_digit && text.find('-') == std::string_view::npos &&
         std::ranges::none_of(split(text, '_'), looksRandom);
}

}  // namespace mortise::manifest
