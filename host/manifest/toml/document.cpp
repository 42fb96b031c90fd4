#include "manifest/toml/document.hpp"

#include "manifest/secrets/secrets.hpp"
#include "manifest/toml/toml_text.hpp"

namespace mortise::manifest {
namespace {

bool isWrittenKey(const Setting& root, const types::Fault& fault) {
  const Json* value = root.find(fault.path);
  return fault.unknown_property && value && value->is_string() &&
         mayNameSecret(std::get<std::string>(fault.path.back()));
}

}  // namespace

void Document::report(const types::Path& path, std::string_view message) {
  report(path, message, root.placeOf(path));
}

void Document::report(const types::Path& path, std::string_view message, Place place) {
  if (root.isFaulty(path)) return;
  root.faulty.insert(path);
  diagnostics.add(std::move(place), "{}: {}", types::describe(path), message);
}

void Document::check(const types::Type& shape) {
  const types::Faults found = root.faults(shape);
  for (const types::Fault& fault : found.first) {
    report(fault.path, isWrittenKey(root, fault) ? key_in_manifest : fault.message);
  }
  if (const std::size_t more = found.count - found.first.size(); more > 0) {
    diagnostics.add({root.placeOf().file}, "{} more faults are not shown", more);
  }
}

Place Document::placeInString(const types::Path& path, std::size_t offset) const {
  Place place = root.placeOf(path);
  if (const auto quote = quotes.find(path); quote != quotes.end()) {
    const Position position = positionInString(text, quote->second, offset);
    place.line = position.line;
    place.column = position.column;
  }
  return place;
}

types::Path below(types::Path path, types::Path::value_type step) {
  path.push_back(std::move(step));
  return path;
}

}  // namespace mortise::manifest
