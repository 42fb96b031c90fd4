#include "manifest/toml/variables.hpp"

#include <mortise/suggest.hpp>

#include "base/system/file.hpp"
#include "base/units.hpp"
#include "manifest/context.hpp"
#include "manifest/secrets/secrets.hpp"

namespace mortise::manifest {
namespace {

using types::Path;

/// What all the variables together may add to a manifest.
constexpr std::size_t max_expanded_bytes = 16 * mebibyte;

/// What a string is for, which decides the placeholders that it may have.
enum class Use { other, instructions, bind, server_header, env, model_header };

Use useOf(const Path& path) {
  const auto is_in = [&](const char* section, const char* key) {
    return path.size() > 3 && isWithin(path, {section, path[1], key});
  };
  if (path == Path{"agent", "instructions"}) return Use::instructions;
  if (is_in("tools", "bind") || is_in("plugins", "bind")) return Use::bind;
  if (is_in("plugins", "headers")) return Use::server_header;
  if (is_in("plugins", "env")) return Use::env;
  if (is_in("models", "headers") || isWithin(path, {"model", "headers"})) return Use::model_header;
  return Use::other;
}

bool isExpandedByRun(Use use, std::string_view name) {
  if (use == Use::other || use == Use::model_header) return false;
  if (name == "$" || name == "scope") return true;
  if (name == "idempotency_key") return use == Use::server_header;
  if (name == "today") return use == Use::instructions || use == Use::bind;
  return contextKey(name) && !name.ends_with('.') && use != Use::env;
}

/// What was probably meant by a placeholder such as `${ENV:HOME}`, if anything.
std::optional<std::string> intendedPlaceholder(std::string_view name) {
  if (equalsIgnoringCase(trim(name), "today")) return "today";
  const std::size_t separator = name.find_first_of(".:");
  if (separator == std::string_view::npos) return std::nullopt;
  const auto nearest = nearestNames(name.substr(0, separator), {"env", "context"}, 1);
  if (nearest.empty()) return std::nullopt;
  return nearest.front() + ".NAME";
}

class Expander {
 public:
  Expander(Document& document, UnknownNames unknown) : document_(document), unknown_(unknown) {}

  void expandAt(const Path& path) {
    Json* value = document_.root.find(path);
    if (!value || !value->is_string()) return;
    const std::string written = toText(*value);
    const std::string expanded =
        expand(written, [&](std::string_view name) { return lookUp(path, written, name); });
    if (expanded != written) {
      *value = expanded;
      document_.quotes.erase(path);
    }
    // Document::report would keep only the first fault of this string, so add them directly.
    for (const std::string& fault : faults_) {
      document_.diagnostics.add(document_.root.placeOf(path), "{}: {}", types::describe(path),
                                fault);
      document_.root.faulty.insert(path);
    }
    faults_.clear();
  }

 private:
  static constexpr std::size_t max_faults_in_string = 10;

  std::optional<std::string> lookUp(const Path& path, const std::string& written,
                                    std::string_view name) {
    const Use use = useOf(path);
    if (isExpandedByRun(use, name)) return std::nullopt;
    if (name == "$") return "$";
    if (name.starts_with("env.")) {
      auto value = variable(name.substr(4));
      if (value) document_.root.unexpanded.try_emplace(path, written);
      return value;
    }
    if (name == "today" || (contextKey(name) && !name.ends_with('.'))) {
      addFault(
          fmt::format("${{{}}} expands only in instructions and bind{}", shorten(name, 80),
                      name == "today" ? "" : ", and in the headers of an MCP server or an API"));
    } else if (const auto intended = intendedPlaceholder(name)) {
      addFault(
          fmt::format("${{{}}} means nothing; did you mean ${{{}}}? As plain text, write its "
                      "$ as ${{$}}",
                      shorten(name, 80), *intended));
    } else if (use != Use::other && use != Use::instructions && unknown_ == UnknownNames::faults) {
      // Sent as it is, it would give every customer the same wrong value.
      addFault(fmt::format(
          "${{{0}}} means nothing here; write ${{env.{0}}} for a variable{1}, or as plain text, "
          "write its $ as ${{$}}",
          shorten(name, 80), use == Use::model_header ? "" : ", ${scope} for the run's scope"));
    }
    return std::nullopt;
  }

  std::optional<std::string> variable(std::string_view name) {
    auto value = environmentVariable(std::string(name));
    if (!value && !isVariableName(name)) {
      addFault("what follows ${env. must be the name of an environment variable");
    } else if (!value) {
      addFault(fmt::format("the environment variable {} is not set", shorten(name, 80)));
    } else if (!isUtf8(*value)) {
      addFault(fmt::format("the environment variable {} is not UTF-8", name));
    } else if (added_ += value->size(); added_ > max_expanded_bytes) {
      addFault(
          fmt::format("variables add more than the limit of {}", formatSize(max_expanded_bytes)));
    } else {
      return value;
    }
    return std::nullopt;
  }

  void addFault(std::string message) {
    if (faults_.size() < max_faults_in_string) faults_.insert(std::move(message));
  }

  Document& document_;
  UnknownNames unknown_;
  std::set<std::string> faults_;  // of the string at hand
  std::size_t added_ = 0;
};

}  // namespace

void expandVariables(Document& document, UnknownNames unknown) {
  Expander expander(document, unknown);
  for (const auto& [path, place] : document.root.places) expander.expandAt(path);
  // An override's text has not been expanded, so it can no longer stand in for its value.
  std::erase_if(document.root.as_text,
                [](const auto& entry) { return entry.second.find("${") != std::string::npos; });
}

}  // namespace mortise::manifest
