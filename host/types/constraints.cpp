#include "types/constraints.hpp"

#include "types/pattern.hpp"
#include "types/values.hpp"

namespace mortise::types {
namespace {

/// Calls `visit(constraint, slot...)` for each constraint, with its slot in each of the `types`.
template <typename Visit, typename... Types>
void forEachSlot(Visit visit, Types&... types) {
  using enum Constraint::Takes;
  using enum Constraint::Bounds;
  const auto row = [&](Constraint constraint, auto&... slots) { visit(constraint, slots...); };

  row({"minimum", Kind::number, number, below, "at least {}"}, types.number.minimum...);
  row({"exclusiveMinimum", Kind::number, number, below, "more than {}"},
      types.number.exclusive_minimum...);
  row({"maximum", Kind::number, number, above, "at most {}"}, types.number.maximum...);
  row({"exclusiveMaximum", Kind::number, number, above, "less than {}"},
      types.number.exclusive_maximum...);
  row({"multipleOf", Kind::number, number, neither, "a multiple of {}"},
      types.number.multiple_of...);

  row({"minLength", Kind::string, count, below, "length at least {}"}, types.string.min_length...);
  row({"maxLength", Kind::string, count, above, "length at most {}"}, types.string.max_length...);
  row({"format", Kind::string, text, neither, "format {}"}, types.string.format...);
  row({"pattern", Kind::string, text, neither, "matching {}"}, types.string.pattern...);

  row({"minItems", Kind::array, count, below, "{} or more items"}, types.array.min_items...);
  row({"maxItems", Kind::array, count, above, "{} or fewer items"}, types.array.max_items...);
  row({"uniqueItems", Kind::array, nothing, neither, "no repeated items"}, types.array.unique...);

  row({"minProperties", Kind::object, count, below, "{} or more properties"},
      types.object.min_properties...);
  row({"maxProperties", Kind::object, count, above, "{} or fewer properties"},
      types.object.max_properties...);
}

// A slot is the member of Type that holds a constraint. These convert one to JSON and back, with
// null for a slot that is not set.

Json readSlot(const std::optional<Json>& slot) {
  return slot.value_or(nullptr);
}
Json readSlot(const std::optional<std::size_t>& slot) {
  return slot ? Json(*slot) : Json();
}
Json readSlot(const std::shared_ptr<const Pattern>& slot) {
  return slot ? Json(slot->source()) : Json();
}
Json readSlot(const std::string& slot) {
  return slot.empty() ? Json() : Json(slot);
}
Json readSlot(bool slot) {
  return slot ? Json(true) : Json();
}

void writeSlot(std::optional<Json>& slot, const Json& value) {
  slot = value;
}
void writeSlot(std::optional<std::size_t>& slot, const Json& value) {
  slot = value.to_number<std::size_t>();
}
void writeSlot(std::shared_ptr<const Pattern>& slot, const Json& value) {
  slot = std::make_shared<const Pattern>(toText(value));
}
void writeSlot(std::string& slot, const Json& value) {
  slot = toText(value);
}
void writeSlot(bool& slot, const Json& value) {
  slot = value.as_bool();
}

const std::vector<Constraint>& allConstraints() {
  static const std::vector<Constraint> all = [] {
    std::vector<Constraint> found;
    forEachSlot([&](const Constraint& constraint) { found.push_back(constraint); });
    return found;
  }();
  return all;
}

}  // namespace

std::vector<std::string> constraintKeywords() {
  std::vector<std::string> keywords;
  for (const Constraint& constraint : allConstraints()) keywords.emplace_back(constraint.keyword);
  return keywords;
}

std::optional<Constraint> findConstraint(std::string_view keyword) {
  for (const Constraint& constraint : allConstraints()) {
    if (constraint.keyword == keyword) return constraint;
  }
  return std::nullopt;
}

std::vector<StatedConstraint> constraintsOf(const Type& type) {
  std::vector<StatedConstraint> stated;
  const auto gather = [&](const Constraint& constraint, const auto& slot) {
    Json value = readSlot(slot);
    if (!value.is_null()) stated.push_back({constraint, std::move(value)});
  };
  forEachSlot(gather, type);
  return stated;
}

void setConstraint(Type& type, std::string_view keyword, const Json& value) {
  const auto set = [&](const Constraint& constraint, auto& slot) {
    if (constraint.keyword == keyword) writeSlot(slot, value);
  };
  forEachSlot(set, type);
}

bool addConstraints(Type& into, const Type& from) {
  bool complete = true;
  const auto add = [&](const Constraint& constraint, auto& slot, const auto& other) {
    const Json held = readSlot(slot);
    const Json added = readSlot(other);
    if (added.is_null() || sameJson(held, added)) return;
    if (!held.is_null() && constraint.bounds == Constraint::Bounds::neither) {
      complete = false;
      return;
    }
    const bool lower = constraint.bounds == Constraint::Bounds::below;
    if (held.is_null() || std::is_gt(compareNumbers(added, held)) == lower) slot = other;
  };
  forEachSlot(add, into, from);
  return complete;
}

bool appliesTo(const Constraint& constraint, Kind kind) {
  return constraint.kind == (kind == Kind::integer ? Kind::number : kind);
}

bool boundsCross(const StatedConstraint& lower, const StatedConstraint& upper) {
  if (lower.constraint.kind != upper.constraint.kind ||
      lower.constraint.bounds != Constraint::Bounds::below ||
      upper.constraint.bounds != Constraint::Bounds::above) {
    return false;
  }
  const bool exclusive = lower.constraint.keyword.starts_with("exclusive") ||
                         upper.constraint.keyword.starts_with("exclusive");
  const std::partial_ordering order = compareNumbers(lower.value, upper.value);
  return exclusive ? std::is_gteq(order) : std::is_gt(order);
}

}  // namespace mortise::types
