#include "expression.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <climits>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <span>

#include <boost/spirit/home/x3.hpp>
#include <fmt/format.h>

#include <mortise/result.hpp>
#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "number.hpp"

namespace mortise::calculator {
namespace {

constexpr std::size_t max_expression_bytes = 6000;
constexpr const char* name_characters = "abcdefghijklmnopqrstuvwxyz0123456789_";

using Arguments = std::span<const Number>;

struct Function {
  std::size_t fewest = 1;
  std::size_t most = 1;
  Number (*apply)(Arguments) = nullptr;
};

Number negated(const Number& x) {
  return Number(0) - x;
}
Number eulersNumber() {
  return monotonic(std::exp, Number(1));
}
Number sumOf(Arguments x) {
  return std::accumulate(x.begin(), x.end(), Number(0));
}

template <Number (*Choose)(const Number&, const Number&)>
Number chosenFrom(Arguments x) {
  return std::accumulate(x.begin(), x.end(), x[0], Choose);
}

Number logToBase(Arguments x) {
  if (x.size() == 2) return logarithm(x[0], x[1]);
  throw ToolError("log has more than one meaning. Write ln(x), log10(x) or log(x, base).");
}

Number roundToPlaces(Arguments x) {
  const Number scale = power(Number(10), x.size() == 2 ? nearestWhole(x[1]) : Number(0));
  return nearestWhole(x[0] * scale) / scale;
}

const std::map<std::string, Function>& functions() {
  using A = Arguments;
  static const std::map<std::string, Function> all = {
      {"abs", {1, 1, [](A x) { return greatest(x[0], negated(x[0])); }}},
      {"acos", {1, 1, [](A x) { return monotonic(std::acos, x[0]); }}},
      {"asin", {1, 1, [](A x) { return monotonic(std::asin, x[0]); }}},
      {"atan", {1, 1, [](A x) { return monotonic(std::atan, x[0]); }}},
      {"avg", {1, SIZE_MAX, [](A x) { return sumOf(x) / Number(static_cast<int>(x.size())); }}},
      {"cbrt", {1, 1, [](A x) { return power(x[0], Number(1) / Number(3)); }}},
      {"ceil", {1, 1, [](A x) { return negated(floorOf(negated(x[0]))); }}},
      {"cos", {1, 1, [](A x) { return periodic(std::cos, x[0]); }}},
      {"exp", {1, 1, [](A x) { return power(eulersNumber(), x[0]); }}},
      {"factorial", {1, 1, [](A x) { return factorial(x[0]); }}},
      {"floor", {1, 1, [](A x) { return floorOf(x[0]); }}},
      {"ln", {1, 1, [](A x) { return logarithm(x[0], eulersNumber()); }}},
      {"log", {1, 2, logToBase}},
      {"log10", {1, 1, [](A x) { return logarithm(x[0], Number(10)); }}},
      {"log2", {1, 1, [](A x) { return logarithm(x[0], Number(2)); }}},
      {"max", {1, SIZE_MAX, chosenFrom<greatest>}},
      {"min", {1, SIZE_MAX, chosenFrom<least>}},
      {"pow", {2, 2, [](A x) { return power(x[0], x[1]); }}},
      {"round", {1, 2, roundToPlaces}},
      {"sin", {1, 1, [](A x) { return periodic(std::sin, x[0]); }}},
      {"sqrt", {1, 1, [](A x) { return power(x[0], Number(1) / Number(2)); }}},
      {"sum", {1, SIZE_MAX, sumOf}},
      {"tan", {1, 1, [](A x) { return periodic(std::sin, x[0]) / periodic(std::cos, x[0]); }}}};
  return all;
}

std::string_view leadingDigits(std::string_view text) {
  return text.substr(0, text.find_first_not_of("0123456789"));
}

/// Of a text that the grammar took for a decimal, such as 12, .5 or 1.5e-3.
Number decimalOf(std::string_view text) {
  const std::size_t mark = std::min(text.find('e'), text.size());
  std::string digits(text.substr(0, mark));
  const std::size_t point = std::min(digits.find('.'), digits.size());
  const auto places = static_cast<int>(digits.erase(point, 1).size() - point);

  int exponent = 0;
  if (mark < text.size()) {
    const std::string_view written = text.substr(text.find_first_of("0123456789", mark));
    exponent = INT_MAX / 2;  // stays, and is refused, if what is written overflows
    std::from_chars(written.data(), written.data() + written.size(), exponent);
    exponent = std::min(exponent, INT_MAX / 2) * (text[mark + 1] == '-' ? -1 : 1);
  }
  return Number::fromDecimal(digits, exponent - places);
}

Number constantNamed(const std::string& name) {
  if (name == "e") return eulersNumber();
  if (name == "pi") return monotonic(std::acos, Number(-1));
  if (functions().contains(name)) throw ToolError(fmt::format("write {}(x), with brackets.", name));
  std::vector<std::string> known = {"e", "pi"};
  for (const auto& [function, how] : functions()) known.push_back(function);
  throw ToolError(fmt::format("{} is no function or constant{}", name, suggestion(name, known)));
}

[[noreturn]] void refuseSyntax(std::string_view rest) {
  throw ToolError(fmt::format(
      "it cannot be read {}. Match each bracket, and write every operator, as in 2 * pi.",
      rest.empty() ? "to its end" : "from " + shorten(rest, 20)));
}

Number applyFunction(const std::string& name, Arguments arguments) {
  const auto found = functions().find(name);
  if (found == functions().end()) {
    constantNamed(name);
    refuseSyntax(name);
  }
  const auto& [fewest, most, apply] = found->second;
  if (arguments.size() >= fewest && arguments.size() <= most) return apply(arguments);
  throw ToolError(
      fmt::format("{} got too {} arguments.", name, arguments.size() < fewest ? "few" : "many"));
}

// The grammar. Each rule's value is worked out as it is read. Its actions come after `>`, which
// never backtracks, so nothing is worked out twice.
namespace grammar {

namespace x3 = boost::spirit::x3;
using Value = std::optional<Number>;

const x3::rule<class Sum, Value> sum;
const x3::rule<class Product, Value> product;
const x3::rule<class Signed, Value> signed_power;
const x3::rule<class Power, Value> raised;
const x3::rule<class Operand, Value> operand;

constexpr auto take = [](auto& context) { _val(context) = _attr(context); };

constexpr auto combine(Number (*operation)(const Number&, const Number&)) {
  return [operation](auto& context) { _val(context) = operation(*_val(context), *_attr(context)); };
}

constexpr auto negate = [](auto& context) { _val(context) = negated(*_attr(context)); };
constexpr auto take_factorial = [](auto& context) { _val(context) = factorial(*_val(context)); };
constexpr auto take_decimal = [](auto& context) {
  _val(context) = decimalOf({_attr(context).begin(), _attr(context).end()});
};
constexpr auto take_name = [](auto& context) {
  const std::string& name = boost::fusion::at_c<0>(_attr(context));
  const auto& values = boost::fusion::at_c<1>(_attr(context));
  std::vector<Number> arguments;
  if (values)
    std::ranges::transform(*values, std::back_inserter(arguments),
                           [](const Value& x) { return *x; });
  _val(context) = values ? applyFunction(name, arguments) : constantNamed(name);
};

const auto digits = +x3::digit;
const auto decimal = x3::raw[x3::lexeme[((digits >> -('.' >> *x3::digit)) | ('.' >> digits)) >>
                                        -('e' >> -x3::char_("+-") >> digits)]];
const auto name = x3::rule<class Name, std::string>() =
    x3::raw[x3::lexeme[x3::lower >> *(x3::alnum | '_')]];

const auto sum_def = product[take] >>
                     *(('+' > product[combine(operator+)]) | ('-' > product[combine(operator-)]));
const auto product_def = signed_power[take] >> *(('*' > signed_power[combine(operator*)]) |
                                                 ('/' > signed_power[combine(operator/)]) |
                                                 ('%' > signed_power[combine(operator%)]));
const auto signed_power_def =
    ('-' > signed_power[negate]) | ('+' > signed_power[take]) | raised[take];
const auto raised_def = operand[take] >> -x3::lit('!')[take_factorial] >>
                        -((x3::lit('^') | "**") > signed_power[combine(power)]);
const auto operand_def = decimal[take_decimal] | (('(' > sum[take]) > ')') |
                         (name >> -(('(' > sum % ',') > ')'))[take_name];

BOOST_SPIRIT_DEFINE(sum, product, signed_power, raised, operand)

Number evaluate(std::string_view text) {
  const char* at = text.begin();
  Value value;
  try {
    x3::phrase_parse(at, text.end(), sum, x3::space, value);
  } catch (const x3::expectation_failure<const char*>& failure) {
    value.reset();
    at = failure.where();
  }
  const std::string_view rest = trim({at, text.end()});
  if (value && rest.empty()) return *value;
  if (!rest.starts_with(',')) refuseSyntax(rest);
  throw ToolError(
      "a comma only parts a function's arguments. Give one expression, with . as its decimal "
      "point.");
}

}  // namespace grammar

std::string inPlainSigns(std::string_view expression) {
  static const std::map<std::string_view, std::string_view> plain = {
      {"×", "*"},  {"÷", "/"},  {"−", "-"},  {"π", " pi "}, {"（", "("},
      {"）", ")"}, {"\n", " "}, {"\r", " "}, {"\t", " "}};
  std::string text = toLower(expression);
  for (const auto& [from, to] : plain) text = replaceAll(text, from, to);
  return text;
}

/// Refuses what the grammar would read, but perhaps not as it was meant.
void refuseUnclear(std::string_view text) {
  const std::size_t stray = text.find_first_not_of(std::string(name_characters) + "+-*/%^!(),. ");
  if (stray != std::string_view::npos) {
    throw ToolError(
        fmt::format("{} has no meaning here. Write only numbers, + - * / ^ % !, round brackets and "
                    "functions, with no units and no = sign.",
                    text.substr(stray, firstCharacter(text.substr(stray)).size)));
  }
  for (std::size_t at = 1; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at + 1);
    if (text[at] == ',' && std::isdigit(text[at - 1]) && leadingDigits(rest).size() == 3) {
      throw ToolError(
          "a comma between digits is unclear. Write 1000, not 1,000, and put a space "
          "after a comma between arguments.");
    }
    const std::string_view next = trim(rest);
    const bool is_percent = next.find_first_of("+-*/^),") == 0 || next.starts_with("of");
    if (text[at] == '%' && (next.empty() || is_percent)) {
      throw ToolError("% is the remainder, as in 7 % 3 or 7 % (-3). Write 15% of 80 as 0.15 * 80.");
    }
  }
}

}  // namespace

std::string evaluate(std::string_view expression) {
  const std::string text = inPlainSigns(expression);
  // Each level of nesting takes a character, so this also bounds the grammar's recursion.
  if (expression.size() > max_expression_bytes)
    throw ToolError("the expression is too long. Work it out in parts.");
  refuseUnclear(text);
  return describe(grammar::evaluate(text));
}

}  // namespace mortise::calculator
