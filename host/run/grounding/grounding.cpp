#include "run/grounding/grounding.hpp"

#include <algorithm>

#include <mortise/language.hpp>
#include <mortise/text.hpp>

#include "run/grounding/plausibility.hpp"
#include "run/messages.hpp"

namespace mortise::run {
namespace {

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

/// A small model that is asked for the bedroom may leave the room out, and so get the default.
std::optional<std::string> ignoredChoice(const Grounds& grounds, const agent::Tool& tool,
                                         const Json& arguments) {
  for (const auto& [name, type] : types::resolved(*tool.signature.parameters).object.properties) {
    if (const Json* named =
            choicePassedOver(grounds, types::resolved(*type), field(arguments, name))) {
      return messages::ignoredChoice(name, *named);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> Grounding::objection(const agent::Tool& tool, const Json& arguments,
                                                Author author) const {
  if (author == Author::caller) return std::nullopt;
  if (!tool.grounded) {
    if (tool.effect == manifest::Effect::read || author == Author::strategy) return std::nullopt;
    if (auto substituted = substitution(tool, arguments, author)) return substituted;
    if (author == Author::constrained_model) {
      if (auto ignored = ignoredChoice(grounds_, tool, arguments)) return ignored;
    }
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
  if (namesIdentifier(name)) {
    // A constrained model copies whatever a description shows it.
    const std::string description = parameter && !constrained ? parameter->type->description : "";
    return fails([&](auto, const types::Type& type, const Json& scalar) {
      return type.choices || isKnownIdentifier(grounds_, name, description, scalar);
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
      return messages::substitutedValue(name, dispute.value);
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
           grounds_.hasNumber(part.to_number<Number>(), std::array{Origin::user, Origin::offer}) ||
           grounds_.combinesTo(part.to_number<Number>(),
                               std::array{Origin::user, Origin::result, Origin::untrusted});
  });
}

void Grounding::noteInvalid(const agent::Tool& tool, const types::Reading& reading) {
  for (const types::Fault& fault : reading.faults.first) {
    if (fault.path.empty() || fault.unknown_property) continue;
    const auto* name = std::get_if<std::string>(&fault.path.front());
    const Json* part = partAt(reading.value, fault.path);
    if (name == nullptr || part == nullptr) continue;
    if (part->is_number() ? grounds_.hasNumber(part->to_number<Number>(), users_words)
                          : part->is_string() && stands(grounds_, *part, firm_origins)) {
      const std::scoped_lock lock(mutex_);
      disputes_[&tool][*name] = {*part, reading.value, grounds_.size()};
    }
  }
}

}  // namespace mortise::run
