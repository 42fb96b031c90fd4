#include "loader/openapi/tools.hpp"

#include <array>
#include <functional>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mortise/text.hpp>

#include "loader/openapi/operation.hpp"
#include "loader/tool_name.hpp"

namespace mortise::loader::openapi {
namespace {

constexpr auto method_names =
    std::to_array<std::pair<std::string_view, const char*>>({{"get", "GET"},
                                                             {"head", "HEAD"},
                                                             {"post", "POST"},
                                                             {"put", "PUT"},
                                                             {"patch", "PATCH"},
                                                             {"delete", "DELETE"},
                                                             {"options", "OPTIONS"},
                                                             {"trace", "TRACE"}});

std::vector<Operation> operationsOf(const Description& description,
                                    std::map<std::string, std::string>& skipped) {
  std::vector<Operation> operations;
  for (const auto& [path, written] : objectField(description.json(), "paths")) {
    if (!path.starts_with('/')) continue;
    try {
      const Json& item = description.resolve(written);
      for (const auto& [key, method] : method_names) {
        if (const Json* operation = findField(item, key))
          operations.push_back({method, path, &item, operation});
      }
    } catch (const Error& error) {
      skipped.emplace(shorten(path, 128), error.what());
    }
  }
  return operations;
}

/// Its `operationId`, or else such as `get_orders_id`.
std::string wantedName(const Operation& operation) {
  const std::string_view id = trim(textField(*operation.json, "operationId"));
  if (!id.empty()) return std::string(id);
  std::string name = toLower(operation.method) + operation.path;
  std::erase_if(name, [](char c) { return c == '{' || c == '}'; });
  return name.ends_with('/') ? name.substr(0, name.size() - 1) : name;
}

/// What decides the tool and where its requests go. The operator's own `url` is not for the lock.
Json definitionOf(const Operation& operation, const Description& description, bool has_url) {
  JsonObject definition{{"method", operation.method}, {"path", operation.path}};
  for (const char* key : {"summary", "description", "deprecated", "parameters", "requestBody"}) {
    definition[key] = field(*operation.json, key);
  }
  definition["shared"] = field(*operation.item, "parameters");
  if (!has_url) {
    definition["servers"] =
        JsonArray{field(description.json(), "servers"), field(*operation.item, "servers"),
                  field(*operation.json, "servers")};
  }
  return definition;
}

}  // namespace

Tools readTools(const manifest::InstanceSettings& settings,
                const std::function<bool(const std::string&)>& is_chosen, bool wants_digests) {
  const manifest::OpenApiSettings& api = *settings.openapi;
  Description description(api);
  types::RequestSchemas schemas(description.json());
  Tools tools{.plugin = {.name = settings.name, .concurrent = true}};
  std::set<std::string> taken;
  for (const Operation& operation : operationsOf(description, tools.skipped)) {
    const std::string& name = tools.names.emplace_back(claimToolName(wantedName(operation), taken));
    if (!is_chosen(name)) continue;
    try {
      manifest::ToolDeclaration tool = readOperation(operation, description, schemas, api);
      tool.signature.name = name;
      tool.place = settings.place;
      if (wants_digests)
        tool.digest = description.hashOf(definitionOf(operation, description, !api.url.empty()));
      tools.plugin.tools.push_back(std::move(tool));
    } catch (const std::runtime_error& error) {
      tools.skipped.emplace(name, error.what());
    }
  }
  if (tools.plugin.tools.empty() && !tools.skipped.empty()) {
    const auto& [name, reason] = *tools.skipped.begin();
    throw Error(ErrorKind::manifest, "none of its operations can be used. {}: {}", name, reason);
  }
  if (tools.names.empty()) throw Error(ErrorKind::manifest, "it has no operation under `paths`");
  return tools;
}

}  // namespace mortise::loader::openapi
