#include "manifest/recipe/programs.hpp"

#include <algorithm>
#include <array>

namespace mortise::manifest {
namespace {

using CommandWords = std::span<const CommandWord>;

constexpr auto interpreters = std::to_array<std::string_view>(
    {"ash", "awk", "bash", "dash", "fish", "gawk", "gsed", "ksh", "lua", "mawk", "node", "nodejs",
     "perl", "php", "python", "ruby", "sed", "sh", "zsh"});

/// These join their words and hand them to a shell, so no place among them is safe.
constexpr auto shell_callers =
    std::to_array<std::string_view>({"mosh", "parallel", "rsh", "ssh", "su", "watch"});

/// These may run an argument as code, but which one cannot be told, so they only get a warning.
constexpr auto script_language_programs = std::to_array<std::string_view>(
    {"bc",        "dc",      "deno",   "docker",    "duckdb", "ed",      "emacs",
     "ex",        "expect",  "gdb",    "gnuplot",   "jq",     "kubectl", "make",
     "mariadb",   "mongosh", "mysql",  "osascript", "podman", "psql",    "pwsh",
     "redis-cli", "Rscript", "sqlite", "tclsh",     "tmux",   "vim",     "yq"});

/// A program that starts the one that follows its own options.
struct Launcher {
  std::string_view name;
  std::string_view options_with_values;  // a letter for each
};

constexpr auto launchers = std::to_array<Launcher>({{"busybox", ""},
                                                    {"doas", "Cu"},
                                                    {"env", "Cu"},
                                                    {"nice", "n"},
                                                    {"nohup", ""},
                                                    {"setsid", ""},
                                                    {"stdbuf", "eio"},
                                                    {"sudo", "CDghpRrTtUu"},
                                                    {"time", "fo"},
                                                    {"timeout", "ks"},
                                                    {"xargs", "adEILnPs"}});

/// "python" for "/usr/bin/python3.11".
std::string_view programFamily(const CommandWord& word) {
  const std::string_view name = std::string_view(word.text).substr(word.text.rfind('/') + 1);
  return word.free ? "" : name.substr(0, name.find_first_of("0123456789"));
}

bool isProgramOption(std::string_view word) {
  return word.starts_with('-') || word.starts_with('+');
}

/// Whether `word` is a short option, or several run together, of which the last is in `letters`.
bool endsInOption(std::string_view word, std::string_view letters) {
  return word.size() > 1 && isProgramOption(word) && word[1] != '-' &&
         letters.find(word.back()) != std::string_view::npos;
}

/// The index of the real program, after launchers such as `sudo`. It is `words.size()` if none.
std::size_t programPosition(CommandWords words) {
  std::size_t at = 0;
  while (at < words.size()) {
    const auto* launcher = std::ranges::find(launchers, programFamily(words[at]), &Launcher::name);
    if (launcher == launchers.end()) break;
    for (++at; at < words.size(); ++at) {
      const std::string& text = words[at].text;
      const bool sets_variable = text.find('=') < text.find('$');
      if (!isProgramOption(text) && !sets_variable) break;
      if (!words[at].free && endsInOption(text, launcher->options_with_values)) ++at;
    }
    if (launcher->name == "timeout") ++at;  // its duration
  }
  return std::min(at, words.size());
}

/// Whether the word after `option` is a script, or one more part of it.
bool optionGivesScript(std::string_view family, std::string_view option) {
  if (family.ends_with("sed") || family.ends_with("awk")) {
    return endsInOption(option, "ef") || option == "--expression" || option == "--file" ||
           option == "--source";
  }
  if (family.starts_with("node")) {
    return endsInOption(option, "ep") || option == "--eval" || option == "--print";
  }
  if (family == "perl") return endsInOption(option, "eE");
  return (family == "ruby" || family == "lua") && endsInOption(option, "e");
}

/// Whether the word after `option` belongs to it, and so is not yet the script.
bool optionTakesValue(std::string_view family, std::string_view option) {
  if (family.ends_with("sh")) return endsInOption(option, "oO");
  if (family.ends_with("awk")) return option == "-v" || option == "-F";
  if (family.ends_with("sed")) return option == "-l";
  if (family == "python") return option == "-W" || option == "-X";
  if (family == "php") return option == "-d";
  if (family == "lua") return option == "-l";
  return option == "-I" || option == "-r" || option == "--require" || option == "--import";
}

std::optional<std::size_t> ifFree(CommandWords words, std::size_t at) {
  return at < words.size() && words[at].free ? std::optional(at) : std::nullopt;
}

/// The first free word among the options and the script of the interpreter at `at`.
std::optional<std::size_t> firstInScript(CommandWords words, std::size_t at) {
  const std::string_view family = programFamily(words[at]);
  bool has_script = false;
  while (++at < words.size() && words[at].text != "--") {
    const auto& [text, free] = words[at];
    const std::optional<std::size_t> free_next = ifFree(words, at + 1);
    if (free && (!has_script || isProgramOption(text))) return at;

    if (!isProgramOption(text)) {
      if (!family.ends_with("sed")) return std::nullopt;  // only sed has options after files
      has_script = true;
    } else if (optionGivesScript(family, text)) {
      if (free_next) return free_next;
      if (at + 1 == words.size() || isProgramOption(words[at + 1].text)) continue;  // node -p -e
      has_script = true;
      ++at;
    } else if (optionTakesValue(family, text)) {
      if (free_next && !family.ends_with("awk")) return free_next;  // to awk it is data
      ++at;
    }
  }
  return has_script ? std::nullopt : ifFree(words, at + 1);
}

std::optional<std::size_t> firstFreeFrom(CommandWords words, std::size_t at) {
  while (at < words.size() && !words[at].free) ++at;
  return at < words.size() ? std::optional(at) : std::nullopt;
}

}  // namespace

std::optional<std::size_t> firstRunAsCode(CommandWords words) {
  const std::size_t program = programPosition(words);
  if (program == words.size()) return std::nullopt;
  if (words[program].free || std::ranges::count(shell_callers, programFamily(words[program])) > 0) {
    return firstFreeFrom(words, program);
  }
  // An interpreter counts anywhere, since many programs start another, as `docker exec` does.
  for (std::size_t at = program; at < words.size(); ++at) {
    if (std::ranges::count(interpreters, programFamily(words[at])) > 0) {
      return firstInScript(words, at);
    }
  }
  return std::nullopt;
}

bool endsOptions(const std::vector<std::string>& before) {
  if (std::ranges::count(before, "--") > 0) return true;
  const std::string program = std::filesystem::path(before.front()).filename();
  const bool takes_script = program.starts_with("python") || program == "sh" || program == "bash";
  return takes_script && before.size() > 2 && before[1] == "-c";
}

std::string_view programThatMayRunCode(CommandWords words) {
  const std::size_t program = programPosition(words);
  if (!firstFreeFrom(words, program)) return {};
  const auto* known = std::ranges::find(script_language_programs, programFamily(words[program]));
  return known == script_language_programs.end() ? std::string_view() : *known;
}

}  // namespace mortise::manifest
