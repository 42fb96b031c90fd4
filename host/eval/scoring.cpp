#include "eval/scoring.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <mortise/language.hpp>
#include <mortise/markers.hpp>
#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "base/error.hpp"
#include "base/names.hpp"
#include "types/pattern.hpp"

namespace mortise::eval {
namespace {

using Words = std::vector<std::string>;
using Number = long double;  // exact for whole numbers of up to 19 digits

constexpr double passing_f1 = 0.5;
constexpr std::size_t max_unscorable = 20;
constexpr std::string_view digits = "0123456789";
constexpr auto methods =
    enumNames<Method>("auto", "exact", "contains", "f1", "number", "pattern", "calls", "judge");

bool digitAt(std::string_view text, std::size_t at) {
  return at < text.size() && digits.find(text[at]) != std::string_view::npos;
}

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

/// In lower case and narrow forms, with no separators between thousands.
std::string plainText(std::string_view written) {
  const std::string text = replaceAll(foldCase(written), "−", "-");
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool separates = text[at] == ',' && at > 0 && digitAt(text, at - 1) &&
                           digitAt(text, at + 1) && digitAt(text, at + 2) &&
                           digitAt(text, at + 3) && !digitAt(text, at + 4);
    if (!separates) plain += text[at];
  }
  return plain;
}

/// As SQuAD and CMRC compare answers: without case, punctuation or articles.
Words wordsToScore(std::string_view written) {
  const std::string text = plainText(written);
  std::string spaced;
  for (std::string_view rest = text; !rest.empty();) {
    const Character character = firstCharacter(rest);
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

Number takeUnsigned(std::string_view text, std::size_t& at) {
  Number value = NAN;  // stays if it is out of range
  const char* end = std::from_chars(text.data() + at, text.data() + text.size(), value).ptr;
  at = static_cast<std::size_t>(end - text.data());
  return value;
}

std::vector<Number> numbersIn(std::string_view written) {
  const std::string text = replaceAll(plainText(written), "$", "");
  const auto in_word = [&](std::size_t at) {
    return at < text.size() && (digitAt(text, at) || (text[at] >= 'a' && text[at] <= 'z'));
  };
  std::vector<Number> numbers;
  for (std::size_t at = 0; (at = text.find_first_of(digits, at)) != std::string::npos;) {
    if (at > 0 && text[at - 1] == '.' && !in_word(at - 2)) --at;
    const bool negative = at > 0 && text[at - 1] == '-' && !in_word(at - 2);
    Number value = takeUnsigned(text, at);
    if (digitAt(text, at + 1) && text[at] == '/') value /= takeUnsigned(text, ++at);
    numbers.push_back(negative ? -value : value);
  }
  return numbers;
}

bool isNumber(std::string_view text) {
  std::string plain = plainText(text);
  const std::size_t exponent = plain.find('e');  // a spreadsheet saves 1200 as 1.2E+03
  const bool has_exponent = exponent != std::string::npos && digitAt(plain, exponent - 1) &&
                            plain.find_first_of(digits, exponent) != std::string::npos;
  if (has_exponent) plain.erase(exponent, 1);
  return plain.find_first_not_of("0123456789+-./$% ") == std::string::npos &&
         numbersIn(text).size() == 1;
}

bool sameNumber(Number left, Number right) {
  if (std::isinf(left) || std::isinf(right)) return false;  // 1/0 would be near every number
  if (left == std::floor(left) && right == std::floor(right)) return left == right;
  return std::abs(left - right) <= 1e-12 * std::max(std::abs(left), std::abs(right));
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

/// Empty if there is none.
std::string obstacleTo(Method method, const Question& question) {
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

/// Pairs expected calls with made ones, by augmenting paths: a loose expectation gives up a call
/// that a stricter one needs.
class Pairing {
 public:
  Pairing(std::span<const ExpectedCall> expected, std::span<const MadeCall> made)
      : expected_(expected), made_(made), partners_(made.size(), nullptr) {}

  bool complete() {
    for (const ExpectedCall& call : expected_) {
      std::vector<bool> tried(made_.size());
      if (!pair(call, tried)) return false;
    }
    for (std::size_t index = 0; index < made_.size(); ++index) {
      if (!partners_[index] && !made_[index].reads) return false;
    }
    return true;
  }

 private:
  bool pair(const ExpectedCall& call, std::vector<bool>& tried) {
    for (std::size_t index = 0; index < made_.size(); ++index) {
      const MadeCall& made = made_[index];
      if (tried[index] || made.name != call.name || !covers(made.arguments, call.arguments))
        continue;
      tried[index] = true;
      if (partners_[index] && !pair(*partners_[index], tried)) continue;
      partners_[index] = &call;
      return true;
    }
    return false;
  }

  std::span<const ExpectedCall> expected_;
  std::span<const MadeCall> made_;
  std::vector<const ExpectedCall*> partners_;  // of made_
};

}  // namespace

std::string_view nameOf(Method method) {
  return methods.of(method);
}

Method methodNamed(std::string_view name) {
  if (const auto method = methods.find(name)) return *method;
  throw Error(ErrorKind::usage, "there is no --score {}{}", name,
              suggestion(name, {methods.names.begin(), methods.names.end()}));
}

void checkScorable(std::span<const Question> questions, Method method) {
  Diagnostics faults;
  for (const Question& question : questions) {
    const std::string obstacle = obstacleTo(method, question);
    if (!obstacle.empty()) faults.add(question.place, "{}", obstacle);
    if (faults.size() == max_unscorable) break;
  }
  faults.throwIfAny();
}

double f1Of(const Question& question, std::string_view answer) {
  const Chain chain = readChain(withoutCitations(answer));
  double best = 0;
  for (const std::string& accepted : question.answers) {
    best = std::max(best, f1Against(accepted, chain));
  }
  return best;
}

bool answerMatches(const Question& question, std::string_view answer, Method method) {
  const std::string bare = withoutCitations(answer);
  return std::ranges::any_of(question.answers, [&](const std::string& accepted) {
    return matchesOne(accepted, bare, method);
  });
}

bool callsMatch(std::span<const ExpectedCall> expected, std::span<const MadeCall> made) {
  return expected.empty() ? made.empty() : Pairing(expected, made).complete();
}

}  // namespace mortise::eval
