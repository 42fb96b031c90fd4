#include "manifest/recipe/recipe.hpp"

#include <algorithm>

#include <mortise/suggest.hpp>

#include "manifest/context.hpp"
#include "manifest/secrets/secrets.hpp"
#include "manifest/toml/table.hpp"

namespace mortise::manifest {
namespace {

bool usesArgument(std::string_view text) {
  return std::ranges::any_of(placeholdersIn(text), isArgument);
}

/// Whether every value of `type` is a number, a boolean or one that the author has listed.
bool excludesFreeText(const types::Type& type) {
  const types::Type& shape = types::resolved(type);
  if (shape.choices) return true;
  if (!shape.any_of.empty()) {
    return std::ranges::all_of(shape.any_of,
                               [](const auto* one) { return excludesFreeText(*one); });
  }
  return !shape.kinds.empty() && std::ranges::all_of(shape.kinds, [](types::Kind kind) {
    return kind != types::Kind::string && kind != types::Kind::array && kind != types::Kind::object;
  });
}

void gatherPlaceholders(const Json& value, std::vector<std::string>& names) {
  if (const auto* text = value.if_string()) {
    std::ranges::move(placeholdersIn(*text), std::back_inserter(names));
  } else if (const JsonArray* items = value.if_array()) {
    for (const Json& item : *items) gatherPlaceholders(item, names);
  } else if (const JsonObject* members = value.if_object()) {
    for (const auto& member : *members) gatherPlaceholders(member.value(), names);
  }
}

class RecipeReader {
 public:
  RecipeReader(const types::Type& parameters, const types::Type& config) : parameters_(parameters) {
    known_ = types::propertyNames(parameters);
    for (const std::string& name : types::propertyNames(config)) {
      known_.push_back(fmt::format("{}{}", config_prefix, name));
    }
  }

  std::vector<std::string> command(const Table& words) const {
    std::vector<std::string> command(words.itemCount());
    for (std::size_t index = 0; index < command.size(); ++index) {
      if (words.read(index, command[index])) checkNames(words, index);
    }
    if (!command.empty() && usesArgument(command.front())) {
      words.report(std::size_t{0}, "an argument cannot choose the program");
    } else if (const auto index = firstRunAsCode(wordsOf(command, parameters_))) {
      words.report(*index,
                   "an argument here would be run as code; make it a number or a list of choices, "
                   "or pass it after a script, as in "
                   "[\"sh\", \"-c\", 'wc -l -- \"$1\"', \"sh\", \"${{path}}\"]");
    }
    return command;
  }

  HttpTemplate http(const Table& table) const {
    HttpTemplate http{.method = table.has("body") ? "POST" : "GET"};
    table.read("method", http.method);
    for (const char* key : {"url", "query", "headers", "body"}) {
      checkNames(table, key, &http.run_values);
    }
    if (table.read("url", http.url)) checkUrl(table, http.url);
    table.read("query", http.query);
    for (const std::string& name : table["headers"].keys()) {
      std::string& value = http.headers[name];
      if (table["headers"].read(name, value)) checkHeader(table["headers"], name, value);
    }
    if (const Json* body = table.find("body")) http.body = *body;
    if (http.body.is_string()) checkTextBody(table, toText(http.body));
    if (table.has("body") && (http.method == "GET" || http.method == "HEAD")) {
      table.report("body", "does not go with {}; use `query`", http.method);
    }
    return http;
  }

 private:
  /// The names of the run's values go to `of_run`, or with none, are refused. An argument of the
  /// same name hides one.
  void checkNames(const Table& table, const Table::Key& key,
                  std::set<std::string>* of_run = nullptr) const {
    std::vector<std::string> names;
    if (const Json* value = table.find(key)) gatherPlaceholders(*value, names);
    for (const std::string& name : names) {
      if (name.starts_with(env_prefix) || std::ranges::count(known_, name) > 0) continue;
      if (of_run != nullptr && isRunValue(name)) {
        of_run->insert(name);
        continue;
      }
      table.report(key, "${{{}}} is no argument and no setting (as text, write its $ as ${{$}}){}",
                   shorten(name, 80), suggestion(name, known_));
    }
  }

  void checkUrl(const Table& table, const std::string& url) const {
    if (argumentReachesHost(url)) {
      table.report("url", "an argument cannot choose the host; put it after a / or in `query`");
    } else if (!url.starts_with("${") && !url.starts_with("http://") &&
               !url.starts_with("https://")) {
      table.report("url", "must start with https://, http:// or a setting");
    }
    for (const std::string& name : placeholdersIn(url)) {
      const types::Property* property = types::findProperty(parameters_, name);
      if (property && !types::isRequired(parameters_, name) && !types::defaultOf(*property->type)) {
        table.report("url", "{} is optional; give it a @default, or put it in `query`", name);
      }
    }
  }

  static void checkHeader(const Table& headers, const std::string& name, const std::string& value) {
    if (equalsIgnoringCase(name, "host") && usesArgument(value)) {
      headers.report(name, "an argument cannot choose the host");
    } else if (namesSecret(name) && placeholdersIn(value).empty()) {
      headers.report(name, "a key is never written in a manifest; use ${{env.NAME}} or a setting");
    }
  }

  static void checkTextBody(const Table& table, const std::string& body) {
    if (usesArgument(body) && body != "${" + placeholdersIn(body).front() + '}') {
      table.report("body",
                   "an argument within text cannot be encoded; write the body as a table, such as "
                   "body = {{ name = \"${{name}}\" }}");
    }
  }

  const types::Type& parameters_;
  std::vector<std::string> known_;
};

}  // namespace

bool hasRecipe(const ToolDeclaration& tool) {
  return !tool.command.empty() || tool.http;
}

std::vector<std::string> placeholdersIn(std::string_view text) {
  std::vector<std::string> names;
  expand(text, [&](std::string_view name) {
    if (name != "$") names.emplace_back(name);
    return "";
  });
  return names;
}

std::vector<std::string> placeholdersOf(const ToolDeclaration& tool) {
  JsonArray parts = toJsonArray(tool.command);
  if (tool.http) {
    parts.emplace_back(tool.http->url);
    parts.emplace_back(tool.http->query);
    parts.emplace_back(tool.http->body);
    for (const auto& [name, value] : tool.http->headers) parts.emplace_back(value);
  }
  std::vector<std::string> names;
  gatherPlaceholders(parts, names);
  return names;
}

bool isArgument(std::string_view placeholder) {
  return placeholder != "$" && !placeholder.starts_with(config_prefix) &&
         !placeholder.starts_with(env_prefix);
}

bool isRunValue(std::string_view placeholder) {
  return placeholder == "scope" || placeholder == "idempotency_key" ||
         !contextKey(placeholder).value_or("").empty();
}

std::vector<CommandWord> wordsOf(const std::vector<std::string>& command,
                                 const types::Type& parameters) {
  const auto is_free = [&](const std::string& name) {
    const types::Property* property = types::findProperty(parameters, name);
    return isArgument(name) && !(property && excludesFreeText(*property->type));
  };
  std::vector<CommandWord> words;
  words.reserve(command.size());
  for (const std::string& pattern : command) {
    words.push_back({pattern, std::ranges::any_of(placeholdersIn(pattern), is_free)});
  }
  return words;
}

bool argumentReachesHost(const std::string& url) {
  // Mark each argument with a line break, then see whether one comes before the path starts.
  const std::string marked =
      expand(url, [](std::string_view name) { return isArgument(name) ? "\n" : "x"; });
  const auto scheme_end = marked.find("://");
  const bool has_scheme =
      scheme_end != std::string::npos && scheme_end < marked.find_first_of("/?#");
  const auto host = has_scheme ? marked.find_first_not_of('/', scheme_end + 1) : 0;
  return marked.find('\n') < marked.find_first_of("/?#", host);
}

void readRecipe(const Table& table, const types::Type& config, ToolDeclaration& tool) {
  const RecipeReader reader(*tool.signature.parameters, config);
  if (table.find("command")) tool.command = reader.command(table["command"]);
  if (table.find("http")) tool.http = reader.http(table["http"]);
  if (tool.http && !tool.command.empty()) {
    table.report("http", "does not go with `command`; a tool runs in one way");
  } else if (tool.external && hasRecipe(tool)) {
    table.report("external", "does not go with `command` or `http`; a tool runs in one way");
  }
}

}  // namespace mortise::manifest
