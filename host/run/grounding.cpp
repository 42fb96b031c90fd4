#include "run/grounding.hpp"

#include <algorithm>

#include <mortise/language.hpp>
#include <mortise/text.hpp>

#include "run/messages.hpp"

namespace mortise::run {
namespace {

constexpr std::array users_words{Origin::user};

/// A value of so many words was written, not picked.
constexpr std::size_t least_prose_words = 6;

/// Parameters whose values a model is meant to compose.
constexpr std::string_view composed_names =
    "answer body caption code command comment content description expression fact line message "
    "note pattern prompt query question reason reply script sql subject summary task text title";

constexpr std::string_view words_of_time =
    "ago afternoon day evening hour last midnight minute month morning next night noon now today "
    "tomorrow tonight week weekend year yesterday monday tuesday wednesday thursday friday "
    "saturday sunday january february march april may june july august september october november "
    "december am pm o'clock";

bool hasDigit(std::string_view text) {
  return text.find_first_of(decimal_digits) != std::string_view::npos;
}

bool isCapital(char c) {
  return c >= 'A' && c <= 'Z';
}

/// Of `order_id`, `orderId` and `orderID` alike.
std::vector<std::string> wordsOfName(std::string_view name) {
  std::string spaced;
  for (const char c : name) {
    if (isCapital(c) && !spaced.empty() && !isCapital(spaced.back())) spaced += ' ';
    spaced += c;
  }
  return words(spaced);
}

std::string lastWordOf(std::string_view name) {
  const std::vector<std::string> parts = wordsOfName(name);
  return parts.empty() ? "" : parts.back();
}

Number numberOf(const Json& number) {
  return number.is_double()  ? static_cast<Number>(number.get_double())
         : number.is_int64() ? static_cast<Number>(number.get_int64())
                             : static_cast<Number>(number.get_uint64());
}

/// Whether `test` holds of each string and number in `value`, but for those that are its type's
/// default. It gets the nearest property's name, the part's type, and the part.
template <typename Test>
bool everyScalar(std::string_view name, const types::Type* type, const Json& value,
                 const Test& test) {
  static const types::Type any;
  const Json* usual = type != nullptr ? types::defaultOf(*type) : nullptr;
  if (usual != nullptr && sameJson(*usual, value)) return true;
  const types::Type& shape = type != nullptr ? types::resolved(*type) : any;
  if (value.is_array()) {
    return std::ranges::all_of(value.get_array(), [&](const Json& item) {
      return everyScalar(name, shape.array.items, item, test);
    });
  }
  if (value.is_object()) {
    return std::ranges::all_of(value.get_object(), [&](const auto& member) {
      const types::Property* property = types::findProperty(shape, member.key());
      return everyScalar(member.key(), property ? property->type : nullptr, member.value(), test);
    });
  }
  return (!value.is_string() && !value.is_number()) || test(name, shape, value);
}

bool stands(const Grounds& grounds, const Json& scalar, Origins origins) {
  return scalar.is_string() ? grounds.hasPhrase(scalar.get_string(), origins)
                            : grounds.hasNumber(numberOf(scalar), origins);
}

/// "New York, NY" rests on "New York", and "ORD-77" on "order 77". The parameter's own name does
/// not count, since a placeholder is made of it.
bool restsOnWords(const Grounds& grounds, std::string_view name, std::string_view text) {
  const std::vector<std::string> own = terms(join(wordsOfName(name), " "));
  std::size_t known = 0;
  std::size_t unknown = 0;
  for (const std::string& term : terms(text)) {
    if (std::ranges::count(own, term) > 0) continue;
    const auto is_given = [&](Number number) { return grounds.hasNumber(number, all_origins); };
    if (grounds.hasTerm(term) ||
        (hasDigit(term) && std::ranges::all_of(numbersIn(term), is_given))) {
      ++known;
    } else if (hasDigit(term)) {
      return false;
    } else {
      ++unknown;
    }
  }
  return known > 0 && known >= unknown;
}

/// Nobody can work out an identifier, however capable.
bool isGivenIdentifier(const Grounds& grounds, std::string_view name, const Json& scalar) {
  return stands(grounds, scalar, all_origins) || restsOnWords(grounds, name, toText(scalar));
}

bool isWorkedOut(const Grounds& grounds, Number number) {
  // A sign, percentages and cents, and the prefixes of units.
  constexpr std::array<Number, 8> factors{-1, 100, 0.01L, 1e3L, 1e-3L, 1e-6L, 1e-9L, 1e6L};
  const auto gives = [&](Number factor) { return grounds.hasNumber(number * factor, users_words); };
  return grounds.hasNumber(number, all_origins) || std::ranges::any_of(factors, gives) ||
         grounds.combinesTo(number, all_origins);
}

/// A date or a time of day, in digits.
bool looksLikeTime(std::string_view text) {
  return digitAt(text, 0) && text.find_first_of("-/:") != std::string_view::npos &&
         text.find_first_not_of("0123456789-/:.+ TZAPMapm") == std::string_view::npos;
}

bool speaksOfTime(const Grounds& grounds, std::string_view time) {
  const auto is_known = [&](const std::string& term) { return grounds.hasTerm(term); };
  const auto is_given = [&](Number number) { return grounds.hasNumber(number, all_origins); };
  return std::ranges::any_of(terms(words_of_time), is_known) ||
         std::ranges::any_of(numbersIn(time), is_given);
}

/// Whether a model may have taken `scalar` from what it was told, or been meant to compose it.
bool isPlausible(const Grounds& grounds, std::string_view name, const types::Type& type,
                 const Json& scalar) {
  if (type.choices) return true;
  if (scalar.is_number()) {
    const Number number = numberOf(scalar);
    return number == 0 || number == 1 || isWorkedOut(grounds, number);  // as in "a ticket"
  }
  const std::string_view text = scalar.get_string();
  if (stands(grounds, scalar, all_origins) || restsOnWords(grounds, name, text)) return true;
  if (looksLikeTime(text)) return speaksOfTime(grounds, text);

  const bool abbreviation =
      !text.empty() && text.size() <= 4 && std::ranges::all_of(text, isCapital);
  const std::vector<std::string_view> composed = split(composed_names, ' ');
  const bool prose =
      words(text).size() >= least_prose_words || std::ranges::count(composed, lastWordOf(name)) > 0;
  return abbreviation || prose;
}

/// The same for a value that could have been left out, so that even a choice needs a reason.
bool isCalledFor(const Grounds& grounds, std::string_view name, const types::Type& type,
                 const Json& scalar) {
  const std::string text = foldCase(toText(scalar));
  const std::string description = foldCase(type.description);
  // Imported schemas often state a default only in words.
  const std::size_t about_default = description.find("default");
  if (text.empty() || description.find(text, about_default) != std::string::npos) return true;
  if (!type.choices) return isPlausible(grounds, name, type, scalar);
  return stands(grounds, scalar, all_origins) || restsOnWords(grounds, name, text) ||
         grounds.hasTermStarting(text);
}

/// The part of `value` at `path`, or null.
const Json* partAt(const Json& value, const types::Path& path) {
  const Json* part = &value;
  for (const auto& step : path) {
    if (const auto* key = std::get_if<std::string>(&step)) {
      part = findField(*part, *key);
    } else {
      part =
          part->is_array() ? part->get_array().if_contains(std::get<std::size_t>(step)) : nullptr;
    }
    if (part == nullptr) break;
  }
  return part;
}

}  // namespace

std::optional<std::string> Grounding::objection(const agent::Tool& tool, const Json& arguments,
                                                Author author) const {
  if (author == Author::caller) return std::nullopt;
  const bool by_default = !tool.grounded;
  if (by_default && (tool.effect == manifest::Effect::read || author == Author::strategy)) {
    return std::nullopt;
  }

  if (by_default) {
    if (auto substituted = substitution(tool, arguments, author)) return substituted;
  }

  std::vector<std::string> made_up;
  for (const auto& member : arguments.as_object()) {
    std::string name(member.key());
    if (isMadeUp(tool, name, member.value(), author)) made_up.push_back(std::move(name));
  }
  if (made_up.empty()) return std::nullopt;
  return messages::madeUpValues(tool, made_up);
}

bool Grounding::isMadeUp(const agent::Tool& tool, const std::string& name, const Json& value,
                         Author author) const {
  const types::Type& parameters = *tool.signature.parameters;
  const types::Property* parameter = types::findProperty(parameters, name);
  const auto fails = [&](const auto& test) {
    return !everyScalar(name, parameter ? parameter->type : nullptr, value, test);
  };

  if (tool.grounded) {
    return std::ranges::count(*tool.grounded, name) > 0 &&
           fails([&](auto, const auto&, const Json& scalar) {
             return stands(grounds_, scalar, firm_origins);
           });
  }
  const bool constrained = author == Author::constrained_model;
  if (!types::isRequired(parameters, name)) {
    return constrained && fails(std::bind_front(isCalledFor, std::cref(grounds_)));
  }
  if (const std::string last = lastWordOf(name); last == "id" || last == "ids") {
    return fails([&](auto, const types::Type& type, const Json& scalar) {
      // A description may name a special one, such as "me". Digits there are only an example.
      const std::string text = toText(scalar);
      const bool described = parameter && !text.empty() && !hasDigit(text) && !constrained &&
                             containsIgnoringCase(parameter->type->description, text);
      return type.choices || described || isGivenIdentifier(grounds_, name, scalar);
    });
  }
  return constrained && fails(std::bind_front(isPlausible, std::cref(grounds_)));
}

std::optional<std::string> Grounding::substitution(const agent::Tool& tool, const Json& arguments,
                                                   Author author) const {
  const std::scoped_lock lock(mutex_);
  const auto found = disputes_.find(&tool);
  if (found == disputes_.end()) return std::nullopt;
  for (const auto& [name, dispute] : found->second) {
    if (!settles(dispute, name, arguments, author)) {
      return messages::substitutedValue(tool.name(), name, dispute.value);
    }
  }
  return std::nullopt;
}

bool Grounding::settles(const Dispute& dispute, const std::string& name, const Json& arguments,
                        Author author) const {
  const bool constrained = author == Author::constrained_model;
  const Json& value = field(arguments, name);
  if (dispute.value.is_string()) {
    // "Celsius" may be mended to "c", but "garage" not to "bedroom".
    const std::string given = foldCase(dispute.value.get_string());
    const auto is_mended = [&](auto, const auto&, const Json& part) {
      const std::string text = foldCase(toText(part));
      return given.starts_with(text) || restsOnWords(grounds_, "", text) ||
             stands(grounds_, part, all_origins);
    };
    return !constrained || (!value.is_null() && everyScalar("", nullptr, value, is_mended));
  }

  // With nothing new to go on, a small model can only swap in some other number of the request.
  // That is right only if the call is about something else that the user named, such as a room.
  const auto names_another = [&](const auto& member) {
    return member.value().is_string() && member.value() != field(dispute.arguments, member.key()) &&
           stands(grounds_, member.value(), users_words);
  };
  if (constrained && grounds_.size() == dispute.grounds_size &&
      std::ranges::none_of(arguments.get_object(), names_another)) {
    return false;
  }

  // The bound itself may well stand in the instructions or a result, so that is not enough.
  return everyScalar("", nullptr, value, [&](auto, const auto&, const Json& part) {
    return !part.is_number() ||
           grounds_.hasNumber(numberOf(part), std::array{Origin::user, Origin::offer}) ||
           grounds_.combinesTo(numberOf(part), std::array{Origin::user, Origin::result});
  });
}

void Grounding::noteInvalid(const agent::Tool& tool, const types::Reading& reading) {
  for (const types::Fault& fault : reading.faults.first) {
    if (fault.path.empty() || fault.unknown_property) continue;
    const auto* name = std::get_if<std::string>(&fault.path.front());
    const Json* part = partAt(reading.value, fault.path);
    if (name == nullptr || part == nullptr) continue;
    if (part->is_number() ? grounds_.hasNumber(numberOf(*part), users_words)
                          : part->is_string() && stands(grounds_, *part, firm_origins)) {
      const std::scoped_lock lock(mutex_);
      disputes_[&tool][*name] = {*part, reading.value, grounds_.size()};
    }
  }
}

void addOutcome(const CallState& call, const agent::Tool* tool, Grounds& grounds) {
  if (!call.result.ran) return;
  if (call.tool == agent::questionTool().name()) {
    grounds.add(Origin::offer, textField(call.arguments, "question"));
    grounds.add(Origin::user, call.result.text);
    return;
  }
  // An agent's answer is a model's words. What its own tools found has been added already.
  const Origin origin = tool && tool->agent ? Origin::hearsay : Origin::result;
  grounds.add(origin, call.result.text, writeJson(call.arguments));
  // What looks like an echo may be chance, as when page 1 lists the order 1.
  if (!call.result.failed && origin == Origin::result)
    grounds.add(Origin::hearsay, call.result.text);
}

void addConversation(const std::vector<Turn>& turns, const agent::Offer& tools, Grounds& grounds) {
  for (const Turn& turn : turns) {
    grounds.add(Origin::user, turn.input);
    for (const auto& [key, call] : turn.calls) addOutcome(call, tools.find(call.tool), grounds);
    grounds.add(Origin::offer, turn.report.answer.value_or(""));
  }
}

}  // namespace mortise::run
