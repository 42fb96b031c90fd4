#include "eval/scoring.hpp"

#include <algorithm>

#include <mortise/language.hpp>
#include <mortise/markers.hpp>
#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "base/error.hpp"
#include "base/numerals.hpp"
#include "types/pattern.hpp"
#include "types/validate/validate.hpp"

namespace mortise::eval {
namespace {

using Words = std::vector<std::string>;

constexpr double passing_f1 = 0.5;
constexpr std::size_t max_unscorable = 20;

/// The size of the citation, such as "[1]" or "[1, 2]", that starts `text`, or 0.
std::size_t citationSize(std::string_view text) {
  if (!text.starts_with('[') || !digitAt(text, 1)) return 0;
  const std::size_t end = text.find_first_not_of("0123456789, ", 1);
  return end != std::string_view::npos && text[end] == ']' ? end + 1 : 0;
}

/// `rag` cites its sources, and lists them in a last paragraph. Neither is part of the answer.
std::string withoutCitations(std::string_view text) {
  const std::size_t list = text.rfind("\n\n");
  if (list == std::string_view::npos || citationSize(text.substr(list + 2)) == 0) {
    return std::string(text);
  }
  std::string kept;
  for (text = text.substr(0, list); !text.empty();) {
    const std::size_t citation = citationSize(text);
    if (citation == 0) kept += text.front();
    text.remove_prefix(std::max<std::size_t>(citation, 1));
  }
  return kept;
}

/// As SQuAD and CMRC compare answers: without case, punctuation or articles.
Words wordsToScore(std::string_view written) {
  const std::string text = plainText(written);
  std::string spaced;
  for (std::string_view rest = text; !rest.empty();) {
    const Character character = firstCharacter(rest);
    // From U+2E80, where the CJK blocks begin, each character counts as a word.
    const std::string_view gap = character.code >= U'⺀' ? " " : "";
    spaced.append(gap).append(rest.substr(0, character.size)).append(gap);
    rest.remove_prefix(character.size);
  }
  Words all = words(spaced);
  Words kept = all;
  std::erase_if(kept,
                [](const auto& word) { return word == "a" || word == "an" || word == "the"; });
  if (!kept.empty()) return kept;
  return all.empty() ? Words{std::string(trim(text))} : all;  // "A", or a symbol
}

/// "U.S." is "US", but "1.5" is not "15".
std::string withoutGaps(const Words& parts) {
  std::string text;
  for (const std::string& part : parts) {
    if (digitAt(part, 0) && digitAt(text, text.size() - 1)) text += ' ';
    text += part;
  }
  return text;
}

bool isNumber(std::string_view text) {
  std::string plain = plainText(text);
  const std::size_t exponent = plain.find('e');  // a spreadsheet saves 1200 as 1.2E+03
  const bool has_exponent = exponent != std::string::npos && digitAt(plain, exponent - 1) &&
                            plain.find_first_of(decimal_digits, exponent) != std::string::npos;
  if (has_exponent) plain.erase(exponent, 1);
  return plain.find_first_not_of("0123456789+-./$% ") == std::string::npos &&
         numbersIn(text).size() == 1;
}

/// The first number of a conclusion, or else the last of all.
bool numberMatches(std::string_view accepted, const Chain& chain) {
  const std::vector<Number> wanted = numbersIn(accepted);
  const std::vector<Number> found = numbersIn(chain.answer);
  return !wanted.empty() && !found.empty() &&
         sameNumber(wanted.back(), chain.concluded ? found.front() : found.back());
}

bool exactlyMatches(std::string_view accepted, const Chain& chain) {
  if (isNumber(accepted) && isNumber(chain.answer)) return numberMatches(accepted, chain);
  return withoutGaps(wordsToScore(accepted)) == withoutGaps(wordsToScore(chain.answer));
}

double f1Between(Words left, Words right) {
  std::ranges::sort(left);
  std::ranges::sort(right);
  Words shared;
  std::ranges::set_intersection(left, right, std::back_inserter(shared));
  return 2 * static_cast<double>(shared.size()) / static_cast<double>(left.size() + right.size());
}

/// A number is one word, however it is written.
double f1Against(std::string_view accepted, const Chain& chain) {
  if (isNumber(accepted) && isNumber(chain.answer)) return numberMatches(accepted, chain) ? 1 : 0;
  return f1Between(wordsToScore(accepted), wordsToScore(chain.answer));
}

bool holdsPhrase(const Words& text, const Words& phrase) {
  return !std::ranges::search(text, phrase).empty();
}

bool matchesOne(const std::string& accepted, const std::string& answer, Method method) {
  const Chain chain = readChain(answer);
  if (method == Method::automatic && isNumber(accepted)) method = Method::number;
  switch (method) {
    case Method::contains:
      return holdsPhrase(wordsToScore(chain.answer), wordsToScore(accepted));
    case Method::f1:
      return f1Against(accepted, chain) >= passing_f1;
    case Method::number:
      return numberMatches(accepted, chain);
    case Method::pattern:
      return types::Pattern(accepted).matches(trim(answer));
    default:
      return exactlyMatches(accepted, chain);
  }
}

/// An accepted answer that is a number, less its currency and in the plain spelling. Brackets are
/// more likely those of a choice than those of a loss.
std::string plainAnswer(const std::string& accepted, formats::Convention convention) {
  const auto number = accepted.starts_with('(') ? std::nullopt : formats::readNumber(accepted);
  const bool has_word = number && !number->unit.empty() && !words(number->unit).empty();
  return number && !has_word ? number->under(convention) : accepted;
}

/// Where a file has decimal commas, a model may answer in either spelling.
std::vector<std::string> readingsOf(std::string_view answer, formats::Convention convention) {
  using enum formats::Convention;
  std::vector<std::string> readings{withoutCitations(answer)};
  if (convention == american) return readings;
  return {withPlainNumbers(readings[0], american), withPlainNumbers(readings[0], european)};
}

/// Why `method` cannot score `question`; empty if it can.
std::string whyUnscorable(Method method, const Question& question) {
  if (method == Method::calls && !question.calls) return "--score calls needs `calls`";
  for (const std::string& answer : question.answers) {
    if (method == Method::number && numbersIn(answer).empty()) {
      return fmt::format("--score number needs a number, not {}", shorten(answer, 60));
    }
    try {
      if (method == Method::pattern) types::Pattern{answer};
    } catch (const Error& error) {
      return error.what();
    }
  }
  return {};
}

/// Whether `value` has all that `wanted` says. Texts may differ in letter case.
bool covers(const Json& value, const Json& wanted) {
  if (value.is_string() && wanted.is_string()) {
    return foldCase(trim(value.get_string())) == foldCase(trim(wanted.get_string()));
  }
  if (value.is_array() && wanted.is_array()) {
    return std::ranges::equal(value.get_array(), wanted.get_array(), covers);
  }
  if (!value.is_object() || !wanted.is_object()) return sameJson(value, wanted);
  return std::ranges::all_of(wanted.get_object(), [&](const auto& member) {
    return covers(field(value, member.key()), member.value());
  });
}

bool fulfils(const MadeCall& made, const ExpectedCall& expected, CallMatch match) {
  if (made.name != expected.name || !covers(made.arguments, expected.arguments)) return false;
  if (match == CallMatch::loose) return true;
  Json whole = expected.arguments;
  if (made.parameters && types::fits(*made.parameters, whole)) {
    types::fillDefaults(*made.parameters, whole);
  }
  return covers(whole, made.arguments);
}

/// Pairs expected calls with made ones, by augmenting paths: a loose expectation gives up a call
/// that a stricter one needs.
class Pairing {
 public:
  Pairing(std::span<const MadeCall> made, CallMatch match)
      : made_(made), match_(match), partners_(made.size(), nullptr) {}

  /// Returns whether there is a call for it, beside those for the ones added before.
  bool add(const ExpectedCall& call) {
    std::vector<bool> tried(made_.size());
    return pair(call, tried);
  }

  bool isPaired(std::size_t made) const { return partners_[made] != nullptr; }

 private:
  bool pair(const ExpectedCall& call, std::vector<bool>& tried) {
    for (std::size_t index = 0; index < made_.size(); ++index) {
      if (tried[index] || !fulfils(made_[index], call, match_)) continue;
      tried[index] = true;
      if (partners_[index] && !pair(*partners_[index], tried)) continue;
      partners_[index] = &call;
      return true;
    }
    return false;
  }

  std::span<const MadeCall> made_;
  CallMatch match_;
  std::vector<const ExpectedCall*> partners_;  // of made_
};

}  // namespace

Method methodNamed(std::string_view name) {
  constexpr auto methods = namesOf(Method());
  if (const auto method = methods.find(name)) return *method;
  throw Error(ErrorKind::usage, "there is no --score {}{}", name,
              suggestion(name, {methods.names.begin(), methods.names.end()}));
}

void checkScorable(std::span<const Question> questions, Method method) {
  Diagnostics faults;
  for (const Question& question : questions) {
    const std::string reason = whyUnscorable(method, question);
    if (!reason.empty()) faults.add(question.place, "{}", reason);
    if (faults.size() == max_unscorable) break;
  }
  faults.throwIfAny();
}

double f1Of(const Question& question, std::string_view answer) {
  double best = 0;
  for (const std::string& reading : readingsOf(answer, question.numbers)) {
    const Chain chain = readChain(reading);
    for (const std::string& accepted : question.answers) {
      best = std::max(best, f1Against(plainAnswer(accepted, question.numbers), chain));
    }
  }
  return best;
}

bool answerMatches(const Question& question, std::string_view answer, Method method) {
  const std::string bare = withoutCitations(answer);
  return std::ranges::any_of(question.answers, [&](const std::string& accepted) {
    const std::string plain = plainAnswer(accepted, question.numbers);
    if (method == Method::pattern || method == Method::contains || !isNumber(plain)) {
      return matchesOne(accepted, bare, method);
    }
    // "1,2" may have been meant as a list.
    if (method != Method::number && comparable(accepted) == comparable(bare)) return true;
    return std::ranges::any_of(
        readingsOf(answer, question.numbers),
        [&](const std::string& reading) { return matchesOne(plain, reading, method); });
  });
}

CallScore scoreCalls(std::span<const ExpectedCall> expected, std::span<const MadeCall> made,
                     CallMatch match) {
  CallScore score{.right = true};
  Pairing pairing(made, match);
  for (const ExpectedCall& call : expected) score.right &= pairing.add(call);

  const bool may_read = match == CallMatch::loose && !expected.empty();
  for (std::size_t index = 0; index < made.size(); ++index) {
    if (pairing.isPaired(index) || (may_read && made[index].reads)) continue;
    score.right = false;
    score.wrong_calls += made[index].ran ? 1 : 0;
  }
  return score;
}

}  // namespace mortise::eval
