// Every repeat in these patterns is bounded, so a search takes time in proportion to the text.
#include "kinds.hpp"

#include <cctype>
#include <ranges>

namespace mortise::mask {
namespace {

// Letters of scripts with no spaces are left out, or the sentence around an address would go too.
constexpr std::string_view email_pattern = R"re((?x)
  [\d_\p{Latin}\p{Cyrillic}\p{Greek}] (?: [\d_.+'\-\p{Latin}\p{Cyrillic}\p{Greek}] | %(?!40) ){0,63}+
  (?: @ | %40 )    # the second is its form in a URL
  (?: (?: [\d\-\p{Latin}\p{Cyrillic}\p{Greek}]{1,63}+ \. ){1,8} [\p{Latin}\p{Cyrillic}\p{Greek}]{2,63}
    | [\d.\-\p{Latin}\p{Cyrillic}\p{Greek}]{0,255}? (?= \.\.\. )    # an error has cut it short
  )
)re";

// Word processors put spaces and dashes of other widths between groups, hence \h and \p{Pd}.
constexpr std::string_view iban_pattern = R"re((?xi)
  (?<![A-Z\d]) [A-Z]{2} \d\d (?: [\h\p{Pd}]? [A-Z\d] ){11,30} (?![A-Z\d])
)re";

constexpr std::string_view card_pattern = R"re((?x)
  (?<!\d) (?<!\d\.)    # no part of a longer number, nor decimals
  [2-6] \d{3}          # which leaves out times in milliseconds
  (?: (?: \. \d{4} ){3} | (?: [\h\v\p{Pd}]{0,3} \d ){9,15} )
  (?!\d)
)re";

// An error that quotes a long text cuts it short with three dots. What is left of a number then has
// no check digit, but may be nearly all of it.
constexpr std::string_view cut_iban_pattern = R"re((?x)
  (?<![A-Z\d]) [A-Z]{2} \d\d (?: [\h\p{Pd}]? [A-Z\d] ){6,30} [\h\p{Pd}]? (?= \.\.\. )
)re";
constexpr std::string_view cut_card_pattern = R"re((?x)
  (?<!\d) (?<!\d\.) [2-6] \d{3} (?: [\h\v\p{Pd}.]{0,3} \d ){5,14} [\h\p{Pd}]? (?= \.\.\. )
)re";

// It takes a country's code, or the grouping of a national number, to tell one from any other.
constexpr std::string_view phone_pattern = R"re((?x)
  (?<![\w+]) (?<!\d[.,/-])
  (?: (?: \+ | 00 (?= \d{1,3} \h ) ) [1-9] (?: (?: [\h\p{Pd}./] | \h?\( | \)\h? )? \d ){7,14}
    | (?: 1 [\h\p{Pd}.] )? (?: \( [2-9]\d\d \) \h? | [2-9]\d\d [\h\p{Pd}.] ) \d{3} [\h\p{Pd}.] \d{4}
    | (?! \d\d [./-] \d\d [./-] \d{4} \b )    # no date
      (?: \( 0[1-9]\d{0,3} \) \h? | 0[1-9]\d{0,3} [\h\p{Pd}./] ) \d (?: [\h\p{Pd}.]? \d ){5,8}
  )
  (?!\d)
)re";

bool isSymbol(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0;
}

bool passesLuhn(std::string_view digits) {
  int sum = 0;
  for (bool doubled = false; const char digit : std::views::reverse(digits)) {
    const int value = (digit - '0') * (doubled ? 2 : 1);
    sum += value / 10 + value % 10;
    doubled = !doubled;
  }
  return digits.size() >= 13 && sum % 10 == 0;
}

/// ISO 7064's MOD 97-10, with the country and the check digits moved to the end.
bool passesMod97(std::string_view symbols) {
  if (symbols.size() < 15) return false;
  int remainder = 0;
  const std::string rotated = std::string(symbols.substr(4)).append(symbols.substr(0, 4));
  for (const unsigned char c : rotated) {
    remainder = std::isdigit(c) != 0 ? (remainder * 10 + c - '0') % 97
                                     : (remainder * 100 + std::toupper(c) - 'A' + 10) % 97;
  }
  return remainder == 1;
}

/// A match may run on into a date or a word, so this takes the most whole groups that pass.
template <bool (*Passes)(std::string_view)>
std::size_t longestValid(std::string_view match) {
  std::string symbols;
  std::size_t longest = 0;
  for (std::size_t at = 0; at < match.size(); ++at) {
    if (!isSymbol(match[at])) continue;
    symbols += match[at];
    const bool ends_group = at + 1 == match.size() || !isSymbol(match[at + 1]);
    if (ends_group && Passes(symbols)) longest = at + 1;
  }
  return longest;
}

}  // namespace

Masker emailMasker() {
  return {email_pattern, "[email]"};
}

Masker ibanMasker() {
  return {iban_pattern, "[iban]", longestValid<passesMod97>};
}

Masker cardMasker() {
  return {card_pattern, "[card]", longestValid<passesLuhn>};
}

Masker cutIbanMasker() {
  return {cut_iban_pattern, "[iban]"};
}

Masker cutCardMasker() {
  return {cut_card_pattern, "[card]"};
}

Masker phoneMasker() {
  return {phone_pattern, "[phone]"};
}

}  // namespace mortise::mask
