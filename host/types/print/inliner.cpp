#include "types/print/inliner.hpp"

#include <algorithm>

#include "base/units.hpp"
#include "types/constraints.hpp"
#include "types/signature/comments.hpp"
#include "types/signature/statement_parser.hpp"

namespace mortise::types {
namespace {

constexpr std::size_t max_inlined_bytes = 64 * kibibyte;
constexpr std::size_t max_inlined_depth = 32;
constexpr std::size_t max_declared_name = 64;

/// Roughly what the type takes to write, without its parts.
std::size_t bytesToWrite(const Type& type) {
  std::size_t bytes = 16 + type.description.size() + writeJson(type.examples).size();
  if (type.choices) bytes += writeJson(*type.choices).size();
  if (type.default_value) bytes += writeJson(*type.default_value).size();
  for (const Property& property : type.object.properties) bytes += property.name.size();
  for (const std::string& name : type.object.required) bytes += name.size();
  for (const StatedConstraint& stated : constraintsOf(type)) bytes += toText(stated.value).size();
  return bytes;
}

/// The type to which `type` only adds a description, a default, examples or constraints; or null.
/// An allOf of one part counts, since schemas older than 2019 had to wrap a $ref in one to describe
/// it.
const Type* aliasedBy(const Type& type) {
  if (type.ref == nullptr && type.all_of.size() != 1) return nullptr;
  if (type.never || type.choices || !type.kinds.empty() || !type.object.required.empty()) {
    return nullptr;
  }
  const std::size_t parts = partsOf(type).size();
  if (type.ref != nullptr) return parts == 0 ? type.ref : nullptr;
  return parts == 1 ? type.all_of.front() : nullptr;
}

/// A name that suits both a signature and the end of a URI.
std::string plainName(std::string_view name) {
  std::string plain;
  for (const char c : name.substr(0, max_declared_name)) {
    const bool letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
    if (letter || (c >= '0' && c <= '9' && !plain.empty())) plain += c;
  }
  return plain.empty() || isReservedName(plain) ? "Type" : plain;
}

}  // namespace

std::vector<const Type*> partsOf(const Type& type) {
  const ArrayRules& array = type.array;
  const ObjectRules& object = type.object;
  std::vector<const Type*> parts = {
      array.items,        array.contains, array.unevaluated, object.others, object.names,
      object.unevaluated, type.negated,   type.condition,    type.then,     type.otherwise};
  std::erase(parts, nullptr);
  for (const auto* list : {&array.prefix, &type.any_of, &type.one_of, &type.all_of}) {
    parts.insert(parts.end(), list->begin(), list->end());
  }
  for (const Property& property : object.properties) parts.push_back(property.type);
  for (const Property& dependent : object.dependent) parts.push_back(dependent.type);
  for (const PatternProperty& matching : object.patterns) parts.push_back(matching.type);
  return parts;
}

void Inliner::plan(std::initializer_list<const Type*> roots) {
  open_.clear();
  recursive_.clear();
  inlined_bytes_ = 0;
  declare_all_ = !std::ranges::all_of(
      roots, [&](const Type* root) { return root == nullptr || measure(*root, 0); });
}

/// Walks `type` as if every named type were inlined, and notes the recursive ones. Returns false as
/// soon as the text would be too long or too deep.
bool Inliner::measure(const Type& type, std::size_t depth) {
  if (!open_.empty()) {
    inlined_bytes_ += bytesToWrite(type);
    if (inlined_bytes_ > max_inlined_bytes || depth > max_inlined_depth) return false;
  }
  for (const Type* part : partsOf(type)) {
    if (!measure(*part, depth + 1)) return false;
  }
  if (type.ref == nullptr || recursive_.contains(type.ref)) return true;
  if (!open_.insert(type.ref).second) {
    recursive_.insert(type.ref);
    return true;
  }
  const bool within_limits = measure(*type.ref, depth + 1);
  open_.erase(type.ref);
  return within_limits;
}

Type Inliner::merge(const Type& type, bool always) const {
  Type merged = type;
  while (const Type* target = aliasedBy(merged)) {
    if (!always && merged.ref != nullptr && (declare_all_ || recursive_.contains(target))) break;
    Type next = *target;
    if (!addConstraints(next, merged)) break;
    if (merged.description != next.description) {
      addLine(merged.description, next.description);
      next.description = std::move(merged.description);
    }
    if (merged.default_value) next.default_value = std::move(merged.default_value);
    if (!merged.examples.empty()) next.examples = std::move(merged.examples);
    merged = std::move(next);
  }
  return merged;
}

const std::string& Inliner::refer(const Type& target) {
  std::string& name = names_[&target];
  if (name.empty()) {
    name = plainName(target.name);
    while (!taken_.insert(name).second) name += std::to_string(names_.size());
    undeclared_.push_back(&target);
  }
  return name;
}

const Type* Inliner::nextToDeclare() {
  if (undeclared_.empty()) return nullptr;
  const Type* next = undeclared_.front();
  undeclared_.pop_front();
  return next;
}

}  // namespace mortise::types
