#include "run/services/notes.hpp"

#include "base/error.hpp"

namespace mortise::run {
namespace {

constexpr std::size_t max_key_bytes = kibibyte;
constexpr std::size_t max_value_bytes = mebibyte;
constexpr std::size_t max_listed = 10'000;
constexpr std::size_t max_listed_bytes = 64 * mebibyte;

std::string withinLimit(std::string text, std::string_view what, std::size_t most) {
  if (text.size() <= most) return text;
  throw Error(ErrorKind::usage, "a note's {} may have at most {}", what, formatSize(most));
}

std::optional<std::string> keyFor(const Json& given) {
  if (given.is_null()) return std::nullopt;
  return withinLimit(toText(given), "key", max_key_bytes);
}

journal::NotesRead listNotes(store::Store& store, const store::NoteSpace& space,
                             const std::string& prefix) {
  std::vector<journal::ListedNote> notes;
  for (const store::Note& note : store.notes(space, prefix, max_listed, max_listed_bytes)) {
    notes.push_back(
        {note.key, parseJson(note.value, JsonRules::lenient), note.time.time_since_epoch()});
  }
  return {.notes = std::move(notes)};
}

}  // namespace

journal::NotesRead performNoteStep(store::Store& store, const store::NoteSpace& space,
                                   const abi::NoteItem& step) {
  if (const auto prefix = keyFor(step.list)) return listNotes(store, space, *prefix);
  if (const auto key = keyFor(step.get)) {
    const auto note = store.note(space, *key);
    if (!note) return {};
    return {.value = parseJson(note->value, JsonRules::lenient)};
  }
  if (const auto key = keyFor(step.set)) {
    store.setNote(space, *key, withinLimit(writeJson(step.value), "value", max_value_bytes));
    return {};
  }
  if (const auto key = keyFor(step.erase)) {
    store.setNote(space, *key, std::nullopt);
    return {};
  }
  throw Error(ErrorKind::usage, "a step on notes needs one of get, set, erase and list");
}

}  // namespace mortise::run
