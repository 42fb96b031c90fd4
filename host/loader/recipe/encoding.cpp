#include "loader/recipe/encoding.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "base/percent.hpp"
#include "base/random.hpp"

namespace mortise::loader {
namespace {

using manifest::HttpParameter;
using Pairs = std::vector<std::pair<std::string, std::string>>;

std::string joinedPairs(const Pairs& pairs) {
  std::vector<std::string> texts;
  texts.reserve(pairs.size());
  for (const auto& [name, value] : pairs)
    texts.push_back(net::escapeUrl(name) + '=' + net::escapeUrl(value));
  return join(texts, "&");
}

/// `a[b][0][c]=1`, as the servers that take nested forms read it.
void addNested(const std::string& name, const Json& value, Pairs& pairs) {
  if (const JsonObject* members = value.if_object()) {
    for (const auto& member : *members)
      addNested(fmt::format("{}[{}]", name, member.key()), member.value(), pairs);
  } else if (const JsonArray* items = value.if_array()) {
    for (std::size_t i = 0; i < items->size(); ++i)
      addNested(fmt::format("{}[{}]", name, i), (*items)[i], pairs);
  } else {
    pairs.emplace_back(name, value.is_null() ? "" : toText(value));
  }
}

/// The items of a list or the members of an object, each encoded, with `separator` between them.
std::string delimited(const Json& value, std::string_view separator, bool explode,
                      const std::function<std::string(std::string_view)>& encode) {
  if (!value.is_structured()) return encode(toText(value));
  std::vector<std::string> texts;
  if (const JsonArray* items = value.if_array()) {
    for (const Json& item : *items) texts.push_back(encode(toText(item)));
  } else {
    for (const auto& [key, member] : value.get_object()) {
      texts.push_back(
          fmt::format("{}{}{}", encode(key), explode ? "=" : separator, encode(toText(member))));
    }
  }
  return join(texts, separator);
}

std::string asItIs(std::string_view text) {
  return std::string(text);
}

std::string queryFor(const HttpParameter& parameter, const Json& value) {
  Pairs pairs;
  if (parameter.style == "deepObject") {
    addNested(parameter.name, value, pairs);
    return joinedPairs(pairs);
  }
  if (parameter.explode)
    return formEncoded(value.is_object() ? value : JsonObject{{parameter.name, value}});
  std::string_view separator = ",";
  if (parameter.style == "spaceDelimited") separator = "%20";
  if (parameter.style == "pipeDelimited") separator = "%7C";
  return net::escapeUrl(parameter.name) + '=' + delimited(value, separator, false, net::escapeUrl);
}

/// The names in a query as servers compare them, of which some take `ID[0]` for `id`.
std::set<std::string> namesInQuery(std::string_view query) {
  std::set<std::string> names;
  for (const std::string_view pair : split(query, '&')) {
    const std::string name = percentDecoded(pair.substr(0, pair.find('=')));
    names.insert(toLower(name.substr(0, name.find('['))));
  }
  return names;
}

/// An exploded object's keys become names in the query. One that is another parameter's would get
/// past that one's type and `bind`.
void refuseTakenNames(const HttpParameter& object, std::string_view query,
                      const std::vector<HttpParameter>& parameters, std::string_view url) {
  std::string others(url.substr(std::min(url.find('?'), url.size() - 1) + 1));
  for (const HttpParameter& other : parameters) {
    if (other.in == HttpParameter::In::query && &other != &object)
      others += '&' + net::escapeUrl(other.name);
  }
  const std::set<std::string> taken = namesInQuery(others);
  for (const std::string& name : namesInQuery(query)) {
    if (name.empty() || !taken.contains(name)) continue;
    throw Error(ErrorKind::usage,
                "nothing was sent, since {} cannot have the key {}, which is another parameter.",
                object.argument, name);
  }
}

std::string segmentFor(const HttpParameter& parameter, const Json& value) {
  const auto listed = [&](std::string_view separator) {
    return delimited(value, separator, parameter.explode, net::escapeUrl);
  };
  std::string text = listed(",");
  if (parameter.style == "label") text = '.' + listed(parameter.explode ? "." : ",");
  if (parameter.style == "matrix") {
    const std::string start = ';' + net::escapeUrl(parameter.name) + '=';
    if (!parameter.explode) return start + text;
    return value.is_object() ? ';' + listed(";") : start + listed(start);
  }
  encodedForPath(parameter.argument, text);  // for its refusal
  return text;
}

std::string multipartBody(const JsonObject& fields, const std::string& boundary) {
  std::string body;
  for (const auto& [name, value] : fields) {
    const bool repeats =
        value.is_array() && std::ranges::none_of(value.get_array(), &Json::is_structured);
    for (const Json& item : repeats ? value.get_array() : JsonArray(1, value)) {
      if (item.is_null()) continue;
      const std::string quoted =
          replaceAll(checkedForHeader("a name in the body", name), "\"", "%22");
      body += fmt::format(
          "--{}\r\nContent-Disposition: form-data; name=\"{}\"\r\n{}\r\n{}\r\n", boundary, quoted,
          item.is_structured() ? "Content-Type: application/json\r\n" : "", toText(item));
    }
  }
  return body + fmt::format("--{}--\r\n", boundary);
}

/// A form whose lists are not `explode`d has them as `a[0]=1`, and not as `a=1`.
std::string bodyFor(const HttpParameter& parameter, const Json& value, net::Headers& headers) {
  std::string type = parameter.style;
  std::string body;
  if (type.starts_with("multipart/") && value.is_object()) {
    const std::string boundary = randomId(32);
    type += "; boundary=" + boundary;
    body = multipartBody(value.get_object(), boundary);
  } else if (type.starts_with("application/x-www-form-urlencoded") && value.is_object()) {
    Pairs pairs;
    for (const auto& [name, member] : value.get_object()) {
      const bool repeats = parameter.explode && member.is_array() &&
                           std::ranges::none_of(member.get_array(), &Json::is_structured);
      for (const Json& item : repeats ? member.get_array() : JsonArray(1, member))
        addNested(name, item, pairs);
    }
    body = joinedPairs(pairs);
  } else {
    body = type.find("json") != std::string::npos ? writeJson(value) : toText(value);
  }
  if (!net::findHeader(headers, "content-type")) headers.emplace_back("Content-Type", type);
  return body;
}

void addCookie(const HttpParameter& parameter, const Json& value, net::Headers& headers) {
  const std::string cookie =
      net::escapeUrl(parameter.name) + '=' + delimited(value, ",", false, net::escapeUrl);
  for (auto& [name, cookies] : headers) {
    if (!equalsIgnoringCase(name, "cookie")) continue;
    cookies += "; " + cookie;
    return;
  }
  headers.emplace_back("Cookie", cookie);
}

}  // namespace

std::string formEncoded(const Json& fields) {
  Pairs pairs;
  for (const auto& [name, value] : fields.as_object()) {
    for (const Json& item : value.is_array() ? value.get_array() : JsonArray(1, value)) {
      pairs.emplace_back(name, toText(item));
    }
  }
  return joinedPairs(pairs);
}

std::string withQuery(const std::string& url, const std::string& query) {
  if (query.empty()) return url;
  return url + (url.find('?') == std::string::npos ? '?' : '&') + query;
}

std::string encodedForPath(std::string_view name, const std::string& text) {
  if (text.empty() || text == "." || text == "..") {
    throw Error(ErrorKind::usage, "nothing was sent, since {} cannot be \"{}\".", name, text);
  }
  return net::escapeUrl(text);
}

std::string checkedForHeader(std::string_view name, std::string text) {
  if (std::ranges::any_of(text, [](unsigned char c) { return c < ' ' || c == 0x7F; })) {
    throw Error(ErrorKind::usage, "nothing was sent, since {} must be plain text on one line.",
                name);
  }
  return text;
}

void addParameters(const std::vector<HttpParameter>& parameters, const Json& arguments,
                   net::Request& request, std::string& body) {
  using In = HttpParameter::In;
  for (const HttpParameter& parameter : parameters) {
    // Null stands for a value that is left out, except as a body of JSON.
    const bool keeps_null =
        parameter.in == In::body && parameter.style.find("json") != std::string::npos;
    const Json* given = keeps_null ? arguments.as_object().if_contains(parameter.argument)
                                   : findField(arguments, parameter.argument);
    if (given == nullptr && parameter.in == In::path) encodedForPath(parameter.argument, "");
    if (given == nullptr) continue;
    if (parameter.in == In::body) {
      body = bodyFor(parameter, *given, request.headers);
      continue;
    }
    const Json value =
        parameter.style.find("json") != std::string::npos ? Json(writeJson(*given)) : *given;
    if (parameter.in == In::path) {
      request.url =
          replaceAll(request.url, '{' + parameter.name + '}', segmentFor(parameter, value));
    } else if (parameter.in == In::query) {
      const std::string query = queryFor(parameter, value);
      if (value.is_object() && parameter.explode && parameter.style != "deepObject") {
        refuseTakenNames(parameter, query, parameters, request.url);
      }
      request.url = withQuery(request.url, query);
    } else if (parameter.in == In::cookie) {
      addCookie(parameter, value, request.headers);
    } else {
      request.headers.emplace_back(
          parameter.name,
          checkedForHeader(parameter.argument, delimited(value, ",", parameter.explode, asItIs)));
    }
  }
}

}  // namespace mortise::loader
