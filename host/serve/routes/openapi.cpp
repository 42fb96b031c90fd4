#include <mortise/text.hpp>

#include "base/version.hpp"
#include "serve/routes/routes.hpp"
#include "serve/routes/shapes.hpp"
#include "types/schema/to_schema.hpp"

namespace mortise::serve {
namespace {

/// Adds the shape to the `schemas`, and gives the content that refers to it.
JsonObject jsonContent(std::string_view shape, JsonObject& schemas) {
  schemas[shape] = types::toSchema(shapeNamed(shape));
  const JsonObject schema{{"$ref", fmt::format("#/components/schemas/{}", shape)}};
  return {{"application/json", JsonObject{{"schema", schema}}}};
}

/// As `jsonContent`, but it allows unknown fields, so that a generated client still accepts the
/// answers of a later release.
JsonObject answerContent(std::string_view shape, JsonObject& schemas) {
  JsonObject content = jsonContent(shape, schemas);
  schemas[shape] = types::toOpenSchema(shapeNamed(shape));
  return content;
}

JsonArray parametersOf(const Route& route) {
  const JsonObject text{{"type", "string"}};
  JsonArray parameters;
  for (const std::string_view name : {"id", "file"}) {
    if (route.path.find(fmt::format("{{{}}}", name)) == std::string_view::npos) continue;
    parameters.push_back(
        JsonObject{{"name", name}, {"in", "path"}, {"required", true}, {"schema", text}});
  }
  for (const std::string_view header : route.form.headers) {
    parameters.push_back(JsonObject{{"name", header}, {"in", "header"}, {"schema", text}});
  }
  if (route.form.query.empty()) return parameters;
  const Json query = types::toSchema(shapeNamed(route.form.query));
  for (const auto& [name, schema] : objectField(query, "properties")) {
    parameters.push_back(JsonObject{{"name", name}, {"in", "query"}, {"schema", schema}});
  }
  return parameters;
}

JsonObject responsesOf(const Route& route, JsonObject& schemas) {
  JsonObject content;
  if (!route.form.answer.empty()) content = answerContent(route.form.answer, schemas);
  if (!route.form.other_answer.empty()) content[route.form.other_answer] = JsonObject();
  JsonObject responses{{route.form.only_accepts ? "202" : "200",
                        JsonObject{{"description", "The answer."}, {"content", content}}}};
  if (!route.form.body.empty() && types::findProperty(shapeNamed(route.form.body), "wait")) {
    responses["202"] = JsonObject{{"description", "The run goes on."}, {"content", content}};
  }
  responses["default"] =
      JsonObject{{"description", "An error."}, {"content", answerContent("Problem", schemas)}};
  return responses;
}

JsonObject operationOf(const Route& route, JsonObject& schemas) {
  JsonObject operation{{"operationId", route.name},
                       {"summary", route.summary},
                       {"parameters", parametersOf(route)},
                       {"responses", responsesOf(route, schemas)}};
  if (!route.form.body.empty()) {
    operation["requestBody"] =
        JsonObject{{"required", true}, {"content", jsonContent(route.form.body, schemas)}};
  }
  JsonArray& ways_in = operation["security"].emplace_array();
  if (!route.access.open && route.access.rights.empty())
    ways_in.push_back(JsonObject{{"token", JsonArray()}});
  for (const Right right : route.access.rights) {
    const std::string name(manifest::right_names.of(right));
    ways_in.push_back(JsonObject{{"token", toJsonArray({name})}});
  }
  return operation;
}

}  // namespace

JsonObject openApi() {
  JsonObject paths;
  JsonObject schemas;
  for (const Route& route : routes()) {
    if (route.name.empty()) continue;
    JsonObject& methods = paths.emplace(route.path, JsonObject()).first->value().as_object();
    methods[toLower(route.method)] = operationOf(route, schemas);
  }
  const JsonObject bearer{{"type", "http"}, {"scheme", "bearer"}};
  return {{"openapi", "3.1.0"},
          {"info", JsonObject{{"title", "Mortise"}, {"version", version()}}},
          {"paths", std::move(paths)},
          {"components", JsonObject{{"schemas", std::move(schemas)},
                                    {"securitySchemes", JsonObject{{"token", bearer}}}}}};
}

}  // namespace mortise::serve
