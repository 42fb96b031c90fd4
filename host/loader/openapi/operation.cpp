#include "loader/openapi/operation.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "base/names.hpp"
#include "manifest/recipe/recipe.hpp"
#include "net/http.hpp"
#include "net/token.hpp"
#include "types/signature/comments.hpp"
#include "types/values.hpp"

namespace mortise::loader::openapi {
namespace {

using manifest::HttpParameter;
using In = HttpParameter::In;

constexpr std::size_t max_description_of_tool = 1024;  // which some model APIs refuse to exceed
constexpr auto place_names = enumNames<In>("path", "query", "header", "cookie");

/// Headers that belong to HTTP or to the operator, and that no model may set.
constexpr auto reserved_headers = std::to_array<std::string_view>(
    {"accept", "accept-encoding", "authorization", "connection", "content-length", "content-type",
     "cookie", "expect", "host", "proxy-authorization", "transfer-encoding", "upgrade"});

/// Text from a description must not be read as a placeholder, such as ${env.HOME}.
std::string withoutPlaceholders(std::string_view text) {
  return replaceAll(text, "$", "${$}");
}

/// Lower is better: JSON, which keeps the types of values, then forms, then text.
int rankOfMediaType(std::string_view type) {
  if (type.starts_with("application/json")) return 0;
  if (type.find("json") != std::string_view::npos) return 1;
  if (type.starts_with("application/x-www-form-urlencoded")) return 2;
  if (type.starts_with("multipart/form-data")) return 3;
  return type.starts_with("text/") ? 4 : 5;
}

const boost::json::key_value_pair* bestMediaType(const JsonObject& content) {
  const auto* best = std::ranges::min_element(
      content, {}, [](const auto& one) { return rankOfMediaType(one.key()); });
  return best == content.end() ? nullptr : best;
}

manifest::Effect effectOfMethod(std::string_view method) {
  if (method == "GET" || method == "HEAD") return manifest::Effect::read;
  return method == "DELETE" ? manifest::Effect::dangerous : manifest::Effect::write;
}

class OperationReader {
 public:
  OperationReader(const Operation& operation, const Description& description,
                  types::RequestSchemas& schemas, const manifest::OpenApiSettings& settings)
      : operation_(operation),
        json_(*operation.json),
        description_(description),
        schemas_(schemas),
        settings_(settings) {}

  manifest::ToolDeclaration read() && {
    arguments_.object.others = &arena_->add({.never = true});
    http_.method = operation_.method;
    readUrl();
    readHeaders();
    readBody();
    readParameters();
    std::ranges::rotate(arguments_.object.properties,
                        arguments_.object.properties.begin() + (has_body_ ? 1 : 0));

    manifest::ToolDeclaration tool{.effect = effectOfMethod(operation_.method), .trusted = false};
    tool.signature = {.description = describeOperation(),
                      .parameters = arena_->share(arguments_),
                      .result = arena_->share(arena_->add())};
    tool.http = std::move(http_);
    return tool;
  }

 private:
  std::string describeOperation() const {
    std::string text = flagField(json_, "deprecated") ? "Deprecated." : "";
    const std::string_view summary = trim(textField(json_, "summary"));
    const std::string_view details = trim(textField(json_, "description"));
    if (!details.starts_with(summary)) types::addLine(text, summary);
    types::addLine(text, details);
    return text.empty() ? operation_.method + ' ' + operation_.path
                        : shorten(text, max_description_of_tool);
  }

  void readUrl() {
    const JsonArray* servers = &arrayField(description_.json(), "servers");
    for (const Json* nearer : {operation_.item, operation_.json}) {
      if (!arrayField(*nearer, "servers").empty()) servers = &arrayField(*nearer, "servers");
    }
    const std::string base =
        settings_.url.empty() ? description_.serverUrl(*servers) : settings_.url;
    // Some descriptions tell two operations of one path apart by a fragment, or fix a query in it.
    const std::string_view written =
        std::string_view(operation_.path).substr(0, operation_.path.find('#'));
    const std::size_t query_at = std::min(written.find('?'), written.size());
    std::string url = net::appendPath(base, replaceAll(written.substr(0, query_at), " ", "%20"));
    if (written == "/" && !url.ends_with('/') && url.find('?') == std::string::npos) url += '/';
    const std::string_view query = written.substr(std::min(query_at + 1, written.size()));
    url_ = query.empty()
               ? url
               : fmt::format("{}{}{}", url, url.find('?') == std::string::npos ? '?' : '&', query);
    http_.url = withoutPlaceholders(url_);
  }

  void readHeaders() {
    for (const auto& [name, value] : settings_.headers) {
      http_.headers[name] =
          expand(value, [&](std::string_view placeholder) -> std::optional<std::string> {
            if (manifest::isRunValue(placeholder)) http_.run_values.emplace(placeholder);
            if (placeholder == "$" || manifest::isRunValue(placeholder)) return std::nullopt;
            return fmt::format("${{$}}{{{}}}", placeholder);
          });
    }
    for (const auto& [status, response] : objectField(json_, "responses")) {
      if (!status.starts_with('2') || isSetByOperator("accept")) continue;
      const auto* best = bestMediaType(objectField(*responseAt(response), "content"));
      if (best == nullptr || rankOfMediaType(best->key()) > 1) continue;
      http_.headers["Accept"] = withoutPlaceholders(checkedMediaType(best->key()));
    }
  }

  /// A response is only a hint, so a faulty one does not cost the operation.
  const Json* responseAt(const Json& response) const try {
    return &description_.resolve(response);
  } catch (const Error&) {
    return &response;
  }

  static std::string checkedMediaType(std::string_view type) {
    if (std::ranges::any_of(type, [](unsigned char c) { return c < ' ' || c > '~'; })) {
      throw Error(ErrorKind::manifest, "{} is no media type", types::excerpt(Json(type)));
    }
    return std::string(type);
  }

  bool isSetByOperator(std::string_view header) const {
    return std::ranges::any_of(
        settings_.headers, [&](const auto& set) { return equalsIgnoringCase(set.first, header); });
  }

  void readBody() {
    const Json& body = description_.resolve(field(json_, "requestBody"));
    const auto* media = bestMediaType(objectField(body, "content"));
    if (media == nullptr) return;
    if (effectOfMethod(operation_.method) == manifest::Effect::read) {
      if (!flagField(body, "required")) return;
      throw Error(ErrorKind::manifest, "it needs a body, which does not go with {}",
                  operation_.method);
    }
    HttpParameter parameter{
        .name = "body", .in = In::body, .style = checkedMediaType(media->key())};
    const int rank = rankOfMediaType(parameter.style);
    types::TypePtr type = typeOf(media->value(), "the body");
    const bool is_text = rank > 3 && (parameter.style.find('*') == std::string::npos ||
                                      types::isOnly(types::resolved(*type), types::Kind::string));
    if (is_text && !types::isOnly(types::resolved(*type), types::Kind::string)) {
      type = std::make_shared<types::Type>(
          types::Type{.description = "As " + parameter.style, .kinds = {types::Kind::string}});
    }
    if (parameter.style.find('*') != std::string::npos)
      parameter.style = is_text ? "text/plain" : "application/json";
    parameter.explode = std::ranges::none_of(
        objectField(media->value(), "encoding"),
        [](const auto& property) { return textField(property.value(), "style") == "deepObject"; });
    add(std::move(parameter), type, textField(body, "description"), flagField(body, "required"));
    has_body_ = true;
  }

  /// An operation's own parameter replaces the path's of the same name and place.
  void readParameters() {
    std::vector<const Json*> parameters;
    for (const Json* holder : {operation_.item, operation_.json}) {
      for (const Json& written : arrayField(*holder, "parameters")) {
        const Json& parameter = description_.resolve(written);
        std::erase_if(parameters, [&](const Json* other) {
          return field(*other, "name") == field(parameter, "name") &&
                 field(*other, "in") == field(parameter, "in");
        });
        parameters.push_back(&parameter);
      }
    }
    std::ranges::stable_partition(parameters,
                                  [](const Json* one) { return textField(*one, "in") == "path"; });
    for (const Json* parameter : parameters) readParameter(*parameter);

    // A name in the path that nothing declares is still a value that the path needs.
    for (std::size_t open = 0; (open = url_.find('{')) != std::string::npos;) {
      const std::string name = url_.substr(open + 1, url_.find('}', open) - open - 1);
      if (url_.find('}', open) == std::string::npos)
        throw Error(ErrorKind::manifest, "its path has a {{ that is never closed");
      readParameter(JsonObject{{"name", name}, {"in", "path"}});
    }
  }

  void readParameter(const Json& json) {
    const std::string name = toText(field(json, "name"));
    const auto in = place_names.find(textField(json, "in"));
    if (!in || !findField(json, "name"))
      throw Error(ErrorKind::manifest, "a parameter has no `name`, or no known place in `in`");
    if (in == In::header &&
        (std::ranges::count(reserved_headers, toLower(name)) > 0 || isSetByOperator(name)))
      return;
    if (in == In::header && !net::isToken(name))
      throw Error(ErrorKind::manifest, "{} is no name for a header", types::excerpt(Json(name)));
    if (in == In::query && (url_.find('?' + name + '=') != std::string::npos ||
                            url_.find('&' + name + '=') != std::string::npos))
      return;
    if (in == In::path) {
      if (url_.find('{' + name + '}') == std::string::npos) return;
      url_ = replaceAll(url_, '{' + name + '}', "");
    }

    HttpParameter parameter{
        .name = name, .in = *in, .style = std::string(textField(json, "style"))};
    const bool is_form = parameter.style.empty() ? in == In::query : parameter.style == "form";
    parameter.explode = flagField(json, "explode", is_form);
    const auto* media = bestMediaType(objectField(json, "content"));
    if (media != nullptr) parameter.style = media->key();
    add(std::move(parameter), typeOf(media != nullptr ? media->value() : json, name),
        textField(json, "description"), in == In::path || flagField(json, "required"));
  }

  types::TypePtr typeOf(const Json& holder, const std::string& place) {
    if (const Json* schema = findField(holder, "schema")) return schemas_.read(*schema, place);
    return std::make_shared<types::Type>();  // not the arena's, which would then borrow from itself
  }

  void add(HttpParameter parameter, const types::TypePtr& type, std::string_view description,
           bool required) {
    parameter.argument = parameter.name;
    while (!argument_names_.insert(parameter.argument).second) {
      parameter.argument += fmt::format("_{}", place_names.of(parameter.in));
    }
    types::Type& described = arena_->add(*arena_->borrow(type));
    described.name.clear();
    if (!trim(description).empty()) described.description = trim(description);
    arguments_.object.properties.push_back({parameter.argument, &described});
    if (required) arguments_.object.required.push_back(parameter.argument);
    http_.parameters.push_back(std::move(parameter));
  }

  const Operation& operation_;
  const Json& json_;
  const Description& description_;
  types::RequestSchemas& schemas_;
  const manifest::OpenApiSettings& settings_;

  std::shared_ptr<types::Arena> arena_ = std::make_shared<types::Arena>();
  types::Type& arguments_ = arena_->add({.kinds = {types::Kind::object}});
  std::set<std::string> argument_names_;
  bool has_body_ = false;  // it is read first, to keep its name, and listed last
  manifest::HttpTemplate http_;
  std::string url_;  // without the names of the path that have been read
};

}  // namespace

manifest::ToolDeclaration readOperation(const Operation& operation, const Description& description,
                                        types::RequestSchemas& schemas,
                                        const manifest::OpenApiSettings& settings) {
  return OperationReader(operation, description, schemas, settings).read();
}

}  // namespace mortise::loader::openapi
