#include <algorithm>
#include <charconv>

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "loader/recipe/run.hpp"
#include "loader/worker/launch.hpp"
#include "manifest/recipe/recipe.hpp"

namespace mortise::loader {
namespace {

constexpr std::size_t max_shown_errors = 1200;

/// Whether a program would take `word` for an option. It would not take -5, "-5 degrees" or "- an
/// item" for one, but it would -4o, since short options run together.
bool looksLikeOption(std::string_view word) {
  const std::string_view start = word.substr(0, word.find(' '));
  if (start.size() < 2 || start[0] != '-') return false;
  if (start.find_first_not_of("0123456789.eE+-") != std::string_view::npos) return true;
  double number = 0;
  const char* begin = &start.front();
  const char* end = begin + start.size();
  return std::from_chars(begin, end, number).ptr != end;
}

/// Whether the plugin's author wrote the start of the word, or listed all that it can be.
bool startIsTrusted(const std::string& pattern, const types::Type& parameters) {
  const auto names = manifest::placeholdersIn(pattern);
  if (pattern.starts_with('-') || std::ranges::none_of(names, manifest::isArgument)) return true;
  const types::Property* property = types::findProperty(parameters, names.front());
  if (names.size() > 1 || !property) return false;
  const types::Type& type = types::resolved(*property->type);
  return types::resolved(type.array.items ? *type.array.items : type).choices.has_value();
}

/// A list that is a whole word becomes a word for each item.
std::vector<std::string> wordsFor(const std::string& pattern, const Values& values) {
  const auto value = values.json(Json(pattern));
  if (!value) return {};
  if (!value->is_array()) return {toText(*value)};
  std::vector<std::string> words;
  for (const Json& item : value->get_array()) words.push_back(toText(item));
  return words;
}

/// Throws if an argument would be run as code. The manifest was checked for that as it is written,
/// but a setting may name a shell, and a word that is left out moves the next into its place.
void refuseCode(const manifest::ToolDeclaration& tool, const Values& values) {
  std::vector<manifest::CommandWord> words;
  for (const auto& [pattern, free] : manifest::wordsOf(tool.command, *tool.signature.parameters)) {
    for (const std::string& word : wordsFor(pattern, values)) {
      words.push_back({free ? pattern : word, free});
    }
  }
  if (const auto index = manifest::firstRunAsCode(words)) {
    throw Error(ErrorKind::usage,
                "nothing was done, since {} would be run as code. A setting or an argument that "
                "comes before it in the command is absent, or names an interpreter.",
                words[*index].text);
  }
}

std::vector<std::string> commandLine(const manifest::ToolDeclaration& tool, const Values& values) {
  std::vector<std::string> line;
  for (auto pattern = tool.command.begin(); pattern != tool.command.end(); ++pattern) {
    for (std::string& word : wordsFor(*pattern, values)) {
      if (looksLikeOption(word) && !startIsTrusted(*pattern, *tool.signature.parameters) &&
          !manifest::endsOptions({tool.command.begin(), pattern})) {
        throw Error(ErrorKind::usage,
                    "nothing was done, since the program would take {} for an option. Give a value "
                    "that does not start with -.",
                    writeJson(Json(shorten(word, 80))));
      }
      line.push_back(std::move(word));
    }
  }
  return line;
}

/// The end of a program's output, where its reason for failing usually is. Keys are masked before
/// the cut, which could otherwise leave part of one.
std::string outputTail(const ProcessResult& result, const Values& values) {
  const std::string said = manifest::withoutSecrets(
      std::string(trim(trim(result.errors).empty() ? result.output : result.errors)),
      values.secrets());
  if (said.empty()) return ".";
  if (said.size() <= max_shown_errors) return fmt::format(": {}", said);
  return fmt::format(": ...{}", said.substr(said.size() - max_shown_errors));
}

}  // namespace

Outcome runCommand(const manifest::ToolDeclaration& tool, const Values& values,
                   ProcessOptions options, const manifest::Sandbox& sandbox,
                   const Cancellation& cancellation) {
  refuseCode(tool, values);
  options.command = commandLine(tool, values);
  ProcessResult result =
      runProcess(confined(std::move(options), sandbox), max_recipe_bytes, cancellation);
  if (result.overflowed) {
    return Outcome::failure(Status::lost,
                            "was stopped for printing over " + formatSize(max_recipe_bytes));
  }
  if (result.exit.signal != 0) {
    return Outcome::failure(
        Status::lost, "crashed: its program " + describe(result.exit) + outputTail(result, values));
  }
  // A program that embeds the host and ignores SIGCHLD leaves no status to read.
  if (result.exit.status < 0) {
    return Outcome::failure(Status::lost, "ended, but SIGCHLD is ignored, so nobody knows how");
  }
  if (!result.exit.ok()) {
    return Outcome::failure(Status::failed,
                            "its program " + describe(result.exit) + outputTail(result, values));
  }
  std::string& text = result.output;
  if (text.ends_with('\n')) text.erase(text.size() - (text.ends_with("\r\n") ? 2 : 1));
  return Outcome::ofText(std::move(text));
}

}  // namespace mortise::loader
