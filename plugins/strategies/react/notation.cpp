#include "notation.hpp"

#include <algorithm>

#include <mortise/markers.hpp>
#include <mortise/text.hpp>

namespace {

struct Labels {
  mortise::Marker thought = {{"thought", "思考", "想法"}};
  mortise::Marker action = {{"action", "行动", "动作"}};
  mortise::Marker observation = {{"observation", "观察结果", "观察"}};

  /// What many models were taught to write in place of Finish.
  mortise::Marker answer = {{"final answer", "最终答案"}};
};

/// The size of what comes before the bracket that closes an argument. Brackets nest, and in JSON
/// those within strings do not count.
std::optional<std::size_t> argumentSize(std::string_view text) {
  const bool is_json = mortise::trim(text).starts_with('{');
  bool in_string = false;
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (in_string && text[at] == '\\') {
      ++at;
    } else if (is_json && text[at] == '"') {
      in_string = !in_string;
    } else if (!in_string && text[at] == '[') {
      ++depth;
    } else if (!in_string && text[at] == ']' && depth-- == 0) {
      return at;
    }
  }
  return std::nullopt;
}

/// Plain text may hold a lone bracket, as in "(0, 1]". Then a later one on the line is the real
/// end.
std::size_t widened(std::string_view text, std::size_t size) {
  if (mortise::trim(text).starts_with('{')) return size;
  const std::string_view line = text.substr(0, text.find('\n', size));
  for (;;) {
    const std::size_t next = std::min(line.find_first_not_of("] ", size), line.size());
    const auto more = argumentSize(line.substr(next));
    if (!more) return size;
    size = next + *more;
  }
}

/// Reads the `name[argument]` that `text` starts with.
std::optional<Action> readAction(std::string_view text) {
  const std::size_t open = text.find('[');
  if (open == std::string_view::npos) return std::nullopt;
  std::string name(mortise::trim(text.substr(0, open)));
  std::erase_if(name, [](char byte) { return byte == '*' || byte == '`'; });
  if (name.empty() || name.find_first_of(" \n") != std::string::npos) return std::nullopt;

  const std::string_view rest = text.substr(open + 1);
  const auto size = argumentSize(rest);
  if (!size) return std::nullopt;
  return Action{name, std::string(mortise::trim(rest.substr(0, widened(rest, *size))))};
}

/// Small models often leave the label off an action that ends their reply.
void takeUnlabelledAction(ParsedReply& parsed) {
  const std::size_t last_line = parsed.thought.rfind('\n') + 1;
  const std::string line = parsed.thought.substr(last_line);
  auto action = readAction(line);
  if (!action || action->text() != mortise::trim(line)) return;
  parsed.action = std::move(action);
  parsed.thought = std::string(mortise::trim(parsed.thought.substr(0, last_line)));
}

/// An answer's own sentences may look like labels, so only one that starts a line ends it.
std::string wholeAnswer(std::string_view reply, Labels labels) {
  for (mortise::Marker* other : {&labels.thought, &labels.action, &labels.observation}) {
    other->kind = mortise::Marker::Kind::line;
  }
  for (const mortise::Section& section : mortise::readSections(
           reply, {&labels.thought, &labels.action, &labels.observation, &labels.answer})) {
    if (section.is(labels.answer) && !section.text.empty()) return section.text;
  }
  return {};
}

}  // namespace

ParsedReply parseReply(std::string_view reply) {
  // An argument may hold words that look like labels, so the action is read from the reply itself.
  const Labels labels;
  ParsedReply parsed;
  for (const mortise::Section& section : mortise::readSections(
           reply, {&labels.thought, &labels.action, &labels.observation, &labels.answer})) {
    if (section.is(labels.observation)) break;
    if (section.is(labels.answer) && !section.text.empty()) {
      parsed.action = {"Finish", wholeAnswer(reply, labels)};
      return parsed;
    }
    if (section.is(labels.action)) {
      parsed.action = readAction(section.rest);
      return parsed;
    }
    if (!section.text.empty())
      parsed.thought += (parsed.thought.empty() ? "" : "\n") + section.text;
  }
  takeUnlabelledAction(parsed);
  return parsed;
}

std::string withoutThoughtLabel(std::string_view text) {
  const Labels labels;
  const std::vector<mortise::Section> sections = mortise::readSections(text, {&labels.thought});
  if (sections.size() == 2 && sections.front().text.empty()) return sections.back().text;
  return std::string(mortise::trim(text));
}

std::vector<std::string> stopSequences() {
  std::vector<std::string> stops = mortise::stopsBefore("Observation");
  stops.insert(stops.end(), {"\n观察：", "\n观察 "});
  return stops;
}
