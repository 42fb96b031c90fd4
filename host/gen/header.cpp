#include "gen/header.hpp"

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "gen/declarations.hpp"
#include "gen/spelling.hpp"
#include "manifest/recipe/recipe.hpp"
#include "types/print/print.hpp"

namespace mortise::gen {
namespace {

constexpr std::string_view notice =
    "Made by mortise-gen from plugin.toml. Change that file, not this one.";

constexpr std::string_view cpp_form = R"(// {notice}
#pragma once

#include <mortise/plugin.hpp>

// NOLINTBEGIN: the names are the manifest's

{declarations}struct mortise::detail::Manifest {{
  using Config = ::Config;
  using Options = {options};
  static constexpr bool has_retriever = {has_retriever};
  static constexpr bool has_policy = {has_policy};
  static constexpr std::string_view description = {description};

  template <typename Plugin>
  static Result call([[maybe_unused]] Plugin& plugin, std::string_view tool,
                     [[maybe_unused]] Context& context) {{
{dispatch}    throw ToolError("the plugin has no tool " + std::string(tool));
  }}
}};

// NOLINTEND
)";

constexpr std::string_view dispatch_form = R"(    if (tool == {name}) {{
      using Signature = Tool<{types}>;
      const auto method = MORTISE_DETAIL_METHOD({method});
      static_assert(Signature::implemented<Plugin, decltype(method)>,
                    {complaint});
      return Signature::call(plugin, method, context);
    }}
)";

constexpr std::string_view c_form = R"(/* {notice} */
#pragma once

#include <mortise/plugin.h>

/* The answer to "describe". */
#define MORTISE_DESCRIPTION {description}
)";

/// A tool that the library implements.
struct Method {
  const types::Signature* signature;
  std::string name;
  std::string arguments;  ///< the name of its struct, if it has parameters
};

std::vector<const types::Signature*> compiledTools(const manifest::PluginManifest& plugin) {
  std::vector<const types::Signature*> signatures;
  for (const manifest::ToolDeclaration& tool : plugin.tools) {
    if (!tool.external && !hasRecipe(tool)) signatures.push_back(&tool.signature);
  }
  return signatures;
}

std::string descriptionLiteral(const manifest::PluginManifest& plugin) {
  JsonObject tools;
  for (const types::Signature* signature : compiledTools(plugin)) {
    tools[signature->name] = types::shapeHash(*signature);
  }
  JsonObject description = {{"tools", std::move(tools)},
                            {"config", types::shapeHash(*plugin.config)},
                            {"retriever", plugin.retriever.has_value()}};
  if (plugin.policy) description["policy"] = true;
  if (plugin.strategy) description["options"] = types::shapeHash(*plugin.strategy->options);
  return stringLiteral(writeJson(description));
}

std::vector<const types::Type*> typesOf(const manifest::PluginManifest& plugin) {
  std::vector<const types::Type*> all = {plugin.config.get()};
  for (const auto& [name, type] : plugin.named_types.types) all.push_back(type.get());
  if (plugin.strategy) all.push_back(plugin.strategy->options.get());
  for (const types::Signature* signature : compiledTools(plugin)) {
    all.push_back(signature->parameters.get());
    if (signature->result) all.push_back(signature->result.get());
  }
  return all;
}

bool hasParameters(const types::Signature& signature) {
  const types::ObjectRules& rules = types::resolved(*signature.parameters).object;
  return !rules.properties.empty() || !types::isNever(rules.others);
}

/// Names every method and argument struct before any is declared, so that no nested type takes the
/// name of a tool's struct.
std::vector<Method> nameMethods(const manifest::PluginManifest& plugin,
                                Declarations& declarations) {
  const std::vector<const types::Signature*> signatures = compiledTools(plugin);
  std::vector<std::string> names;
  names.reserve(signatures.size());
  for (const types::Signature* signature : signatures) names.push_back(signature->name);
  names = memberNames(names, {"check", "ended", "index", "retrieve"});

  std::vector<Method> methods;
  for (const types::Signature* signature : signatures) {
    Method& method = methods.emplace_back(Method{signature, names.at(methods.size())});
    if (hasParameters(*signature)) {
      method.arguments = declarations.claim(typeName(signature->name), "Arguments");
    }
  }
  return methods;
}

std::string dispatchTo(const Method& method, Declarations& declarations) {
  const types::Signature& signature = *method.signature;
  const bool has_arguments = !method.arguments.empty();
  if (has_arguments) declarations.declare(*signature.parameters, method.arguments);
  const std::string result =
      signature.result ? declarations.spell(*signature.result, typeName(signature.name) + "Result")
                       : "void";

  const std::string complaint = fmt::format(
      "the tool {} needs the public method {} {}({}), which may also take a mortise::Context&",
      signature.name, result.starts_with("::") ? result.substr(2) : result, method.name,
      has_arguments ? "const " + method.arguments + "&" : "");
  return fmt::format(dispatch_form, fmt::arg("name", stringLiteral(signature.name)),
                     fmt::arg("types", has_arguments ? result + ", ::" + method.arguments : result),
                     fmt::arg("method", method.name),
                     fmt::arg("complaint", stringLiteral(complaint)));
}

}  // namespace

std::string cppHeader(const manifest::PluginManifest& plugin) {
  std::set<std::string> reserved = {"Config"};
  if (plugin.strategy) reserved.insert("Options");
  Declarations declarations(typesOf(plugin), std::move(reserved));
  const std::vector<Method> methods = nameMethods(plugin, declarations);

  for (const auto& [name, type] : plugin.named_types.types) declarations.spell(*type, name);
  declarations.declare(*plugin.config, "Config");
  if (plugin.strategy) declarations.declare(*plugin.strategy->options, "Options");
  std::string dispatch;
  for (const Method& method : methods) dispatch += dispatchTo(method, declarations);

  return fmt::format(
      cpp_form, fmt::arg("notice", notice), fmt::arg("declarations", declarations.text()),
      fmt::arg("options", plugin.strategy ? "::Options" : "void"),
      fmt::arg("has_retriever", plugin.retriever.has_value()),
      fmt::arg("has_policy", plugin.policy.has_value()),
      fmt::arg("description", descriptionLiteral(plugin)), fmt::arg("dispatch", dispatch));
}

std::string cHeader(const manifest::PluginManifest& plugin) {
  return fmt::format(c_form, fmt::arg("notice", notice),
                     fmt::arg("description", descriptionLiteral(plugin)));
}

}  // namespace mortise::gen
