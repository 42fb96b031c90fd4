// Each list in names/ has a public name a line. A line is added with its name, and never removed.
#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "promise.hpp"

namespace mortise::test {
namespace {

using Names = std::set<std::string>;

Names linesOf(std::string_view text) {
  const std::vector<std::string_view> lines = split(trim(text), '\n');
  return {lines.begin(), lines.end()};
}

std::string without(const Names& all, const Names& others) {
  std::vector<std::string> rest;
  std::ranges::set_difference(all, others, std::back_inserter(rest));
  return join(rest, "\n");
}

void expectListed(const std::string& list, const Names& today) {
  const std::string file = "tests/promises/names/" + list;
  const Names promised = linesOf(readFile(sourceDir() / file));
  const std::string lost = without(promised, today);
  EXPECT_TRUE(lost.empty()) << "These are promised, and must come back:\n" << lost;
  const std::string added = without(today, promised);
  EXPECT_TRUE(added.empty()) << "To promise these for good, add them to " << file << ":\n" << added;
}

Names exportsOf(const std::filesystem::path& library) {
  return linesOf(runProgram({"nm", "-D", "--defined-only", "--format=just-symbols", library}).out);
}

/// What stands before the description in each row of a page of help, such as "--store PLACE".
std::vector<std::string> rowsOf(std::string_view help) {
  std::vector<std::string> rows;
  for (std::string_view line : split(help, '\n')) {
    if (line == "Examples:") break;
    if (!line.starts_with("  ") || line.starts_with("   ")) continue;
    line.remove_prefix(2);
    rows.emplace_back(trim(line.substr(0, line.find("  "))));
  }
  return rows;
}

/// Names each field of a JSON Schema with its type, or with each value that it may have. One that
/// may be left out has a ?.
void addFields(const std::string& path, const Json& schema, Names& names) {
  for (const Json& choice : arrayField(schema, "anyOf")) addFields(path, choice, names);
  if (const Json* items = findField(schema, "items")) addFields(path + "[]", *items, names);
  const std::vector<std::string> required = textsField(schema, "required");
  for (const auto& [name, property] : objectField(schema, "properties")) {
    const char* mark = std::ranges::count(required, std::string(name)) > 0 ? "" : "?";
    addFields(path + '.' + std::string(name) + mark, property, names);
  }
  if (findField(schema, "anyOf") || findField(schema, "items")) return;
  if (!objectField(schema, "properties").empty()) return;

  const JsonArray& values = arrayField(schema, "enum");
  for (const Json& value : values) names.insert(path + " = " + writeJson(value));
  const Json* type = findField(schema, "type");
  if (values.empty()) names.insert(path + ": " + (type ? toText(*type) : "any"));
}

void addBodies(const std::string& route, const Json& message, Names& names) {
  for (const auto& [media_type, content] : objectField(message, "content")) {
    const std::string_view shape = textField(field(content, "schema"), "$ref");
    names.insert(route + ' ' +
                 (shape.empty() ? std::string(media_type) : std::string(split(shape, '/').back())));
  }
}

void addRoute(const std::string& route, const Json& operation, Names& names) {
  names.insert(route + " is " + toText(field(operation, "operationId")));
  for (const Json& parameter : arrayField(operation, "parameters")) {
    const std::string name = fmt::format("{} takes {} {}", route, textField(parameter, "in"),
                                         textField(parameter, "name"));
    addFields(name, field(parameter, "schema"), names);
  }
  addBodies(route + " takes", field(operation, "requestBody"), names);
  for (const auto& [status, response] : objectField(operation, "responses")) {
    addBodies(route + " gives " + std::string(status), response, names);
  }
}

TEST_F(Promise, TheLibraryExportsItsListedSymbols) {
  expectListed("libmortise.txt", exportsOf(buildDir() / "lib/libmortise.so.1"));
}

TEST_F(Promise, APluginExportsOneSymbol) {
  for (const auto& library : {built / "elder_cpp/libelder_cpp.so",
                              buildDir() / "lib/mortise/plugins/documents/libdocuments.so"}) {
    EXPECT_EQ(exportsOf(library), Names{"mortise_plugin_entry"}) << library;
  }
}

TEST_F(Promise, TheHelpHasTheListedCommandsAndFlags) {
  Names names;
  for (const std::string& command : rowsOf(printed({"--help"}))) {
    names.insert(command);
    if (command.starts_with('-')) continue;
    for (const std::string& row : rowsOf(printed({command, "--help"}))) {
      names.insert(command + ' ' + std::string(split(row, ' ').front()));
    }
  }
  expectListed("commands.txt", names);
}

TEST_F(Promise, TheServiceHasTheListedRoutesAndFields) {
  const Json api = runProgram({"curl", "-sS", "--noproxy", "*", serve() + "/openapi.json"}).json();
  Names names;
  for (const auto& [path, methods] : objectField(api, "paths")) {
    for (const auto& [method, operation] : methods.as_object()) {
      addRoute(std::string(method) + ' ' + std::string(path), operation, names);
    }
  }
  const Json& shapes = field(field(api, "components"), "schemas");
  for (const auto& [name, shape] : shapes.as_object()) addFields(name, shape, names);
  expectListed("routes.txt", names);

  // A client that was generated from this must accept more in an answer.
  const std::string closed = R"("additionalProperties":false)";
  EXPECT_THAT(writeJson(field(shapes, "NewRun")), says(closed));
  EXPECT_THAT(writeJson(field(shapes, "Run")), testing::Not(says(closed)));
}

TEST_F(Promise, TheBundledToolsHaveTheListedParameters) {
  const Json offered = parseJson(printed({"tools", "plugins.toml", "--format=json"}));
  Names names;
  for (const Json& item : offered.as_array()) {
    const Json& tool = field(item, "function");
    addFields(toText(field(tool, "name")), field(tool, "parameters"), names);
  }
  expectListed("tools.txt", names);
}

}  // namespace
}  // namespace mortise::test
