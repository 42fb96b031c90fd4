#include <mortise/text.hpp>

#include "support/agent_fixture.hpp"
#include "support/http_server.hpp"
#include "support/matchers.hpp"

namespace mortise::test {
namespace {

using testing::ElementsAre;
using testing::Not;

constexpr std::string_view shop_description = R"yaml(openapi: 3.0.3
servers: [{url: "/{version}", variables: {version: {default: v1}}}]
paths:
  /orders/{id}:
    parameters: [{$ref: "#/components/parameters/Id"}]
    get:
      operationId: orders/get
      summary: Read an order.
      parameters:
        - {name: id, in: query, schema: {type: integer}}
        - {name: tag, in: query, schema: {type: array, items: {type: string}}}
        - {name: fields, in: query, explode: false, schema: {type: array}}
        - {name: pipes, in: query, style: pipeDelimited, schema: {type: array}}
        - {name: where, in: query, style: deepObject, schema: {type: object}}
        - {name: near, in: query, content: {application/json: {schema: {type: object}}}}
        - {name: page, in: query, schema: {type: integer, default: 1}}
        - {name: scope, in: query, schema: {type: string}}
        - {name: filter, in: query, schema: {type: object}}
        - {name: X-Trace, in: header, schema: {type: string}}
        - {name: X-Tenant, in: header, required: true, schema: {type: string}}
        - {name: Authorization, in: header, schema: {type: string}}
        - {name: theme, in: cookie, schema: {type: string}}
    delete: {}
    put:
      operationId: replace
      requestBody:
        required: true
        content:
          application/xml: {}
          application/json: {schema: {allOf: [{$ref: "#/components/schemas/Order"}, {required: [id, total]}]}}
  /charges:
    post:
      operationId: charge
      requestBody: {content: {application/x-www-form-urlencoded: {schema: {type: object}}}}
    put:
      operationId: upload
      requestBody: {content: {multipart/form-data: {schema: {type: object}}}}
    patch:
      operationId: broken
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Broken"}}}}
  /odd/${env.HOME}:
    get: {operationId: odd}
    post:
      operationId: brokenToo
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Broken"}}}}
components:
  parameters:
    Id: {name: id, in: path, required: true, schema: {type: string}}
  schemas:
    Broken: {properties: {a: {$ref: "other.yaml#/A"}}}
    Order:
      type: object
      properties:
        id: {$ref: "#/components/schemas/Serial"}
        total: {type: number, maximum: 100}
        state: {type: string, enum: [open, no], nullable: true}
        parent: {allOf: [{$ref: "#/components/schemas/Order"}], nullable: true}
    Serial: {type: string, readOnly: true}
)yaml";

class OpenApi : public AgentFixture {
 protected:
  OpenApi() {
    folder.write("shop.yaml", shop_description);
    configure(R"([plugins.shop]
openapi = "shop.yaml"
approval = "allow"
headers = { X-Tenant = "${scope}", Idempotency-Key = "${idempotency_key}" })");
    set("plugins.shop.url=" + api.url("/v2"));
    request.scope = "acme";
  }

  HttpRequest sent(const std::string& tool, const std::string& arguments) {
    resultOf(tool, arguments);
    return api.requests().empty() ? HttpRequest() : api.requests().back();
  }

  HttpServer api{[](const HttpRequest& asked, HttpResponder& out) {
    out.answer(200, asked.target.ends_with(".yaml") ? shop_description
                                                    : "got " + asked.header("Authorization"));
  }};
};

TEST_F(OpenApi, EachOperationIsAToolOrAWarning) {
  EXPECT_THAT(agent()->allTools().names(),
              ElementsAre("orders_get", "replace", "delete_orders_id", "charge", "upload", "odd"));
  const auto effect = [&](const char* tool) {
    return nameOf(agent()->allTools().find(tool)->effect);
  };
  EXPECT_THAT(std::vector({effect("orders_get"), effect("replace"), effect("delete_orders_id")}),
              ElementsAre("read", "write", "dangerous"));
  EXPECT_THAT(agent()->untrustedSources(), testing::Contains("orders_get"));
  const Finished listed = mortise({"tools", "AGENT"});
  EXPECT_THAT(listed.err, says("broken is skipped", "brokenToo is skipped", "other.yaml"));
  EXPECT_THAT(listed.out,
              AllOf(says("// Read an order."), Not(says("X-Tenant")), Not(says("Authorization"))));

  set("plugins.shop.tools=['orders_gte']");
  EXPECT_THAT(mortise({"check", "AGENT"}).err, says("did you mean orders_get?"));
}

TEST_F(OpenApi, ParametersGoWhereAndHowTheyAreDescribed) {
  const HttpRequest got = sent(
      "orders_get", R"({"id": "a/b?", "id_query": 7, "tag": ["x y", "&"], "fields": ["a", "b,c"],
      "pipes": [1, 2], "where": {"total": {"gt": 5}}, "near": {"x": 1}, "scope": "other", "X-Trace": "t", "theme": "a;b"})");
  EXPECT_EQ(got.target,
            "/v2/orders/"
            "a%2Fb%3F?id=7&tag=x%20y&tag=%26&fields=a,b%2Cc&pipes=1%7C2&where%5Btotal%5D%5Bgt%5D=5"
            "&near=%7B%22x%22%3A1%7D&scope=other");
  EXPECT_EQ(got.header("X-Trace"), "t");
  EXPECT_EQ(got.header("Cookie"), "theme=a%3Bb");
  EXPECT_EQ(got.header("X-Tenant"), "acme");
  EXPECT_THAT(got.header("Idempotency-Key"), says(supervisor.store().list({}, 1).at(0).id));

  EXPECT_THAT(errorOf("orders_get", R"({"id": ".."})"), says("nothing was sent"));
  EXPECT_THAT(errorOf("orders_get", R"({"id": "1", "X-Trace": "a\r\nHost: b"})"),
              says("nothing was sent"));
  EXPECT_THAT(errorOf("orders_get", R"({"id": "1", "X-Tenant": "b"})"), says("was not run"));
  EXPECT_EQ(sent("odd", R"({"env.HOME": "x"})").target, "/v2/odd/$x");
}

TEST_F(OpenApi, AnObjectsKeyNeverStandsInForAnotherParameter) {
  EXPECT_EQ(sent("orders_get", R"({"id": "1", "filter": {"state": "open"}})").target,
            "/v2/orders/1?state=open");
  for (const std::string key : {"page", "Page", "page[]"}) {
    EXPECT_THAT(errorOf("orders_get", R"({"id": "1", "filter": {")" + key + R"(": "x"}})"),
                says("nothing was sent", "filter cannot have the key page"));
  }
  EXPECT_EQ(api.requests().size(), 1);
}

TEST_F(OpenApi, ABodyIsCheckedAsARequestAndSentAsItsType) {
  const std::string order = R"({"total":5,"state":null,"parent":{"state":"no","parent":null}})";
  const HttpRequest json = sent("replace", R"({"id": "1", "body": )" + order + '}');
  EXPECT_EQ(json.method + ' ' + json.header("Content-Type") + ' ' + json.body,
            "PUT application/json " + order);
  EXPECT_THAT(errorOf("replace", R"({"id": "1", "body": {"total": 5, "parent": {"total": 500}}})"),
              says("body.parent.total", "at most 100"));
  EXPECT_THAT(errorOf("replace", R"({"id": "1", "body": {}})"),
              AllOf(says("body.total"), Not(says("body.id"))));

  EXPECT_EQ(sent("charge", R"({"body": {"a": "x&y", "b": [1, 2], "c": [{"d": true}]}})").body,
            "a=x%26y&b=1&b=2&c%5B0%5D%5Bd%5D=true");
  const HttpRequest form = sent("upload", R"({"body": {"note": "hi"}})");
  const std::string boundary =
      replaceAll(form.header("Content-Type"), "multipart/form-data; boundary=", "--");
  EXPECT_EQ(
      form.body,
      fmt::format("{0}\r\nContent-Disposition: form-data; name=\"note\"\r\n\r\nhi\r\n{0}--\r\n",
                  boundary));
}

TEST_F(OpenApi, AReadOnlyPropertyIsRefusedEvenInAnOpenBody) {
  EXPECT_THAT(errorOf("replace", R"({"id": "1", "body": {"total": 5, "id": "7"}})"),
              says("body.id"));
  EXPECT_THAT(errorOf("replace", R"({"id": "1", "body": {"total": 5, "parent": {"id": "7"}}})"),
              says("body.parent.id"));
  EXPECT_THAT(api.requests(), testing::IsEmpty());
  EXPECT_THAT(sent("replace", R"({"id": "1", "body": {"total": 5, "more": 1}})").body,
              says("more"));
}

TEST_F(OpenApi, ACallersKeyIsSentAndMaskedAndNeverLeftOut) {
  set("plugins.shop.headers.Authorization='Bearer ${context.token}'");
  EXPECT_THAT(errorOf("orders_get", R"({"id": "1"})"), says("context value token"));
  EXPECT_THAT(api.requests(), testing::IsEmpty());
  request.context["token"] = "a-long-secret-token";
  EXPECT_EQ(resultOf("orders_get", R"({"id": "1"})"), "got Bearer [key]");
}

TEST_F(OpenApi, ADescriptionAtAUrlGivesItsServer) {
  folder.write(
      "remote.toml",
      fmt::format("model = {{ api = 'scripted', replies = [{{}}] }}\nplugins.shop.openapi = '{}'",
                  api.url("/docs/shop.yaml")));
  EXPECT_EQ(
      mortise({"call", "remote.toml", "orders_get", R"({"id": "1", "X-Tenant": "a"})"}).status, 0);
  EXPECT_EQ(api.requests().back().target, "/v1/orders/1");
  EXPECT_THAT(mortise({"check", "remote.toml", "--set", "plugins.shop.openapi=shop.yaml"}).err,
              says("set the instance's `url`"));
}

TEST_F(OpenApi, AFaultyDescriptionSaysWhy) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"swagger: '2.0'", "convert it to OpenAPI 3"},
      {"openapi: 3.1.0\n  paths: 1", "line 2 is not YAML"},
      {R"({"openapi": "3.1.0",,})", "not JSON"},
      {"openapi: 3.1.0", "no operation"},
      {"", "no OpenAPI description"}};
  for (const auto& [text, words] : cases) {
    folder.write("shop.yaml", text);
    EXPECT_THAT(mortise({"check", "AGENT"}).err, says("agent.toml:", "shop.yaml", words));
  }
}

TEST_F(OpenApi, ALockSeesAChangeBehindAReference) {
  ASSERT_EQ(mortise({"lock", "AGENT"}).status, 0);
  folder.write("shop.yaml", replaceAll(shop_description, "maximum: 100", "maximum: 900"));
  const Finished listed = mortise({"tools", "AGENT"});
  EXPECT_THAT(listed.err, says("replace is not offered", "at most 100", "at most 900"));
  EXPECT_THAT(listed.out, AllOf(says("orders_get"), Not(says("replace"))));
}

TEST_F(OpenApi, AWrittenHttpToolMayUseTheRunsValuesToo) {
  folder.write("own/plugin.toml", fmt::format(R"(plugin.name = "own"
[[tool]]
signature = "type open = (_: object) => string;"
http = {{ url = "{0}/${{scope}}", query = {{ by = "${{context.user}}" }} }}
[[tool]]
signature = "type named = (scope: string) => string;"
http.url = "{0}/${{scope}}")",
                                              api.url()));
  configure("[plugins.own]\npath = 'own'");
  request.scope = "a/b";
  request.context["user"] = "x&y";
  EXPECT_EQ(sent("open", R"({"scope": "other"})").target, "/a%2Fb?by=x%26y");
  EXPECT_EQ(sent("named", R"({"scope": "other"})").target, "/other");
}

}  // namespace
}  // namespace mortise::test
