#include "types/evaluate/lazy_types.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "types/signature/syntax.hpp"

namespace mortise::types {
namespace {

constexpr std::size_t max_expanded_types = 200'000;
constexpr std::size_t max_expansion_steps = 5'000'000;
constexpr std::size_t max_expansion_depth = 200;
constexpr std::size_t being_measured = SIZE_MAX;

}  // namespace

const Type& LazyTypes::defer(std::size_t offset, Filler fill, std::string name) {
  if (slots_.size() == max_expanded_types) {
    fail(
        "this expands to more than {} types; write a simpler one, or one that does not grow each "
        "time that it uses itself",
        max_expanded_types);
  }
  Type& type = arena_.add({.name = std::move(name)});
  slot_of_[&type] = &slots_.emplace_back(Slot{&type, offset, std::move(fill)});
  return type;
}

const Type& LazyTypes::add(Type type) {
  const Type& added = defer(nullptr);
  Slot& slot = slots_.back();
  *slot.type = std::move(type);
  slot.filled = true;
  return added;
}

const Type& LazyTypes::alias(const Type& target, std::optional<bool> undefined) {
  return defer([this, &target, undefined](Type& into) {
    into = {.description = force(target).description, .undefined = undefined, .ref = &target};
  });
}

// Types live in an arena, so none that is given is a temporary.
// NOLINTBEGIN(bugprone-return-const-ref-from-parameter)

const Type& LazyTypes::force(const Type& type) {
  const auto found = slot_of_.find(&type);
  if (found == slot_of_.end() || found->second->filled) return type;
  Slot& slot = *found->second;
  if (!slot.fill) refuseCycle(type);
  if (++depth_ > max_expansion_depth) {
    fail("this goes through more than {} types to be worked out; write a simpler one",
         max_expansion_depth);
  }
  const std::size_t outer_offset = std::exchange(offset_, slot.offset);
  std::string name = type.name;
  std::exchange(slot.fill, nullptr)(*slot.type);
  slot.type->name = std::move(name);
  slot.filled = true;
  offset_ = outer_offset;
  --depth_;
  return type;
}

// NOLINTEND(bugprone-return-const-ref-from-parameter)

const Type& LazyTypes::head(const Type& type) {
  const Type* step = &force(type);
  for (std::size_t count = 0; step->ref != nullptr; step = &force(*step->ref)) {
    if (++count == max_type_nesting) aliasDepth(type, 0);  // which says what is wrong
  }
  return *step;
}

bool LazyTypes::isBeingFilled(const Type& type) const {
  const auto found = slot_of_.find(&type);
  return found != slot_of_.end() && !found->second->filled && !found->second->fill;
}

void LazyTypes::spend(std::size_t steps) {
  steps_ += steps;
  if (steps_ > max_expansion_steps) {
    fail("this takes more than {} steps to work out; write a simpler type", max_expansion_steps);
  }
}

void LazyTypes::finish() {
  // NOLINTNEXTLINE(modernize-loop-convert): filling one type adds others
  for (std::size_t i = 0; i < slots_.size(); ++i) force(*slots_[i].type);
  for (const Slot& slot : slots_) {
    offset_ = slot.offset;
    aliasDepth(*slot.type, 0);
  }
  // This waits until now because it looks inside every property, which may use its own object.
  for (const Slot& slot : slots_) {
    ObjectRules& rules = slot.type->object;
    std::set<std::string_view> optional;
    for (const auto& [name, type] : rules.properties) {
      if (includesUndefined(*type)) optional.insert(name);
    }
    std::erase_if(rules.required, [&](const std::string& name) { return optional.contains(name); });
  }
}

/// The length of the longest chain of aliases and unions from `type`. It refuses a cycle, which
/// would describe no value, and a chain that is too long.
std::size_t LazyTypes::aliasDepth(const Type& type, std::size_t depth) {
  const auto found = slot_of_.find(&force(type));
  if (found == slot_of_.end()) return 1;  // it was measured with the text that declares it
  std::size_t& measured = found->second->alias_depth;
  if (measured == being_measured) refuseCycle(type);
  if (depth + measured > max_type_nesting) {
    fail("this type goes through more than {} aliases and unions", max_type_nesting);
  }
  if (measured != 0) return measured;

  measured = being_measured;
  std::size_t longest = type.ref == nullptr ? 0 : aliasDepth(*type.ref, depth + 1);
  for (const Type* branch : type.any_of)
    longest = std::max(longest, aliasDepth(*branch, depth + 1));
  return measured = longest + 1;
}

void LazyTypes::refuseCycle(const Type& type) const {
  failAt(slot_of_.at(&type)->offset,
         "{} stands for itself; a type may use itself only inside an array or an object",
         type.name.empty() ? "this type" : "the type " + type.name);
}

}  // namespace mortise::types
