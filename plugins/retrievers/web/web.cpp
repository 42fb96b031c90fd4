#include <algorithm>

#include "common/web_api.hpp"
#include "readers/html.hpp"
#include "web.gen.hpp"

namespace {

using mortise::arrayField;
using mortise::Hit;
using mortise::HttpRequest;
using mortise::Json;
using mortise::textField;
namespace common = mortise::common;

constexpr std::size_t max_query_bytes = 399;
constexpr std::size_t most_results = 20;
constexpr std::size_t max_snippet_bytes = 1500;

/// All that differs from one engine to the next.
struct Dialect {
  common::WebApi api;
  std::string default_url;
  HttpRequest (*request)(const std::string& url, const std::string& key, const mortise::Query&);
  std::vector<Hit> (*hits)(const Json& reply);
};

std::vector<Hit> hitsIn(const mortise::JsonArray& results, std::string_view text_key) {
  std::vector<Hit> hits;
  for (const Json& result : results) {
    const std::string url(textField(result, "url"));
    if (url.empty()) continue;
    hits.push_back({.id = url,
                    .title = mortise::shorten(textField(result, "title"), max_snippet_bytes),
                    .text = mortise::shorten(textField(result, text_key), max_snippet_bytes),
                    .url = url});
  }
  return hits;
}

std::vector<Hit> plainHits(const Json& reply) {
  return hitsIn(arrayField(reply, "results"), "content");
}

std::string faultInResults(const Json& reply) {
  return mortise::field(reply, "results").is_array() ? "" : "its reply has no list of results";
}

HttpRequest searxngRequest(const std::string& url, const std::string& /*key*/,
                           const mortise::Query& query) {
  return {.url = common::urlAt(url, "search"), .query = {{"q", query.text}, {"format", "json"}}};
}

std::string searxngFault(const Json& reply) {
  const auto& dead = arrayField(reply, "unresponsive_engines");
  if (dead.empty() || !arrayField(reply, "results").empty()) return faultInResults(reply);
  return "its engines did not answer: " + mortise::writeJson(dead);
}

HttpRequest braveRequest(const std::string& url, const std::string& key,
                         const mortise::Query& query) {
  return {.url = common::urlAt(url, "res/v1/web/search"),
          .query = {{"q", query.text},
                    {"count", std::to_string(query.top)},
                    {"text_decorations", "false"}},
          .headers = {{"Accept", "application/json"}, {"X-Subscription-Token", key}}};
}

/// With no results, `web` is absent.
std::string braveFault(const Json& reply) {
  return reply.is_object() && !mortise::findField(reply, "error") ? "" : "its reply is no search";
}

std::vector<Hit> braveHits(const Json& reply) {
  auto hits = hitsIn(arrayField(mortise::field(reply, "web"), "results"), "description");
  for (Hit& hit : hits) {  // both have entities, but only the text has tags
    hit.title = mortise::readers::readHtml(mortise::replaceAll(hit.title, "<", "&lt;")).text;
    hit.text = mortise::readers::readHtml(hit.text).text;
  }
  return hits;
}

HttpRequest tavilyRequest(const std::string& url, const std::string& key,
                          const mortise::Query& query) {
  const mortise::JsonObject body{{"query", query.text}, {"max_results", query.top}};
  return {.url = common::urlAt(url, "search"),
          .method = "POST",
          .headers = {{"Authorization", "Bearer " + key}, {"Content-Type", "application/json"}},
          .body = mortise::writeJson(body)};
}

Dialect dialectOf(Engine engine, const std::string& key) {
  const std::string no_json = "Use another source; the operator must add json to search.formats.";
  const std::string bad_key = "Use another source; the operator should check the key in key_env.";
  const std::string used_up = "Use another source; the operator's plan is used up.";
  if (engine == Engine::searxng) {
    return {{"SearXNG", key, {{403, no_json}}, searxngFault}, "", searxngRequest, plainHits};
  }
  if (engine == Engine::brave) {
    return {{"Brave", key, {{401, bad_key}, {403, bad_key}, {422, bad_key}}, braveFault},
            "https://api.search.brave.com",
            braveRequest,
            braveHits};
  }
  return {{"Tavily", key, {{401, bad_key}, {432, used_up}, {433, used_up}}, faultInResults},
          "https://api.tavily.com",
          tavilyRequest,
          plainHits};
}

std::string keyOf(const Config& config) {
  return config.key_env ? common::variable(*config.key_env) : "";
}

class Web {
 public:
  explicit Web(const Config& config)
      : config_(config), dialect_(dialectOf(config.engine, keyOf(config))) {}

  // No message quotes key_env, where someone may have put the key itself.
  static void check(const Config& config, mortise::Check& check) {
    if (config.url) common::checkUrl(*config.url, "url", check);
    if (config.engine == Engine::searxng) {
      if (!config.url) check.faults.push_back({"searxng needs the url of your server", {"engine"}});
      if (config.key_env) check.faults.push_back({"searxng takes no key", {"key_env"}});
    } else if (keyOf(config).empty()) {
      check.faults.push_back({to_string(config.engine) + " needs a key; put it in an environment " +
                                  "variable, and that variable's name in key_env",
                              {config.key_env ? "key_env" : "engine"}});
    }
    if (config.engine == Engine::brave) {
      check.warnings.push_back(
          {"runs store their search results; check that your Brave plan allows that", {"engine"}});
    }
  }

  std::vector<Hit> retrieve(const mortise::Query& query, mortise::Context& context) const {
    const mortise::Query asked{common::shortQuery(query.text, max_query_bytes),
                               std::min(query.top, most_results)};
    if (asked.text.empty() || asked.top == 0) return {};
    HttpRequest request =
        dialect_.request(config_.url.value_or(dialect_.default_url), dialect_.api.key, asked);
    request.interval = std::chrono::milliseconds(config_.interval_ms);
    request.max_age = std::chrono::minutes(config_.cache_minutes);

    std::vector<Hit> hits = dialect_.hits(dialect_.api.ask(context, request));
    hits.resize(std::min(hits.size(), asked.top));
    return hits;
  }

 private:
  Config config_;
  Dialect dialect_;
};

}  // namespace

MORTISE_PLUGIN(Web)
