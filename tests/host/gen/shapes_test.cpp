// The generated types and dispatch, through the C table of a plugin that has every kind of type.
#include <fmt/format.h>

#include "manifest/plugin_manifest.hpp"
#include "sdk/driver.hpp"
#include "support/files.hpp"
#include "support/matchers.hpp"
#include "types/print/print.hpp"
#include "types/validate/validate.hpp"

namespace mortise::test {
namespace {

using Calls = std::vector<std::pair<std::string, std::string>>;

class ShapesTest : public testing::Test {
 protected:
  void SetUp() override {
    Diagnostics diagnostics;
    declared =
        manifest::readPluginManifest(buildDir() / "tests/plugins/shapes", diagnostics).value();
    ASSERT_EQ(plugin.create().status, MORTISE_OK);
  }

  /// As the host sends them: checked, and with their defaults.
  Json admitted(const std::string& tool, const std::string& arguments) const {
    const auto name = [](const manifest::ToolDeclaration& one) { return one.signature.name; };
    const types::Type& type = *std::ranges::find(declared.tools, tool, name)->signature.parameters;
    Json value = parseJson(arguments);
    EXPECT_EQ(types::describe(types::validate(type, value)), "") << arguments;
    types::fillDefaults(type, value);
    return value;
  }

  manifest::PluginManifest declared;
  Driver plugin = Driver("tests/plugins/shapes");
};

TEST_F(ShapesTest, DescribesAllButItsExternalTools) {
  JsonObject tools;
  for (const auto& tool : declared.tools) {
    tools[tool.signature.name] = types::shapeHash(tool.signature);
  }
  ASSERT_EQ(tools.erase("elsewhere"), 1U);
  const JsonObject expected = {
      {"tools", tools}, {"config", types::shapeHash(*declared.config)}, {"retriever", false}};
  EXPECT_EQ(plugin.invoke("describe", "{}").json(), expected);
}

TEST_F(ShapesTest, ValuesComeBackAsTheyWent) {
  const Calls calls = {
      {"scalars", R"({"flag": true, "count": -9223372036854775808, "ratio": 72.30000000000001,
                      "text": "a\u0000é", "nothing": null, "id": ""})"},
      {"scalars", R"({"flag": false, "count": 2.0, "ratio": 3, "text": "", "nothing": null,
                      "id": "x"})"},
      {"optionals", R"({"nullable": null})"},
      {"optionals", R"({"nullable": 1, "either": null, "plain": "", "colour": "EOF"})"},
      {"optionals", R"({"nullable": 0, "either": "x", "size": 0, "label": ""})"},
      {"worked",
       R"({"patch": {"role": "guest", "home": {"city": "Oslo"}}, "both": {"id": 1}, "key": "id",
                     "round": {"kind": "circle", "radius": 1}, "seats": {"admin": 1, "guest": 2}})"},
      {"worked",
       R"({"page": {"items": [], "next": {"items": [{"id": 1, "role": "admin", "home": {"city": ""},
          "boss": {"id": 2, "role": "admin", "home": {"city": ""}, "since": "2024-01-01T00:00:00Z",
          "boss": {"id": 3, "role": "admin", "home": {"city": ""}, "since": "2023-01-01T00:00:00Z"}}}]}}})"},
      {"collections", "{}"},
      {"collections", R"({"flags": [true, false], "grid": [[], [1.5]], "pair": ["a", 1],
                          "scores": {"": {"points": 9007199254740993}}, "anything": null})"},
      {"collections", R"({"anything": [[1]], "bag": {"a": [null]}, "open": {"name": "n", "b": "c"},
          "colours": ["red", "dark-green", "delete", "EOF", "", "+", "3d", "红", "🙂"]})"},
      {"unions", R"({"figure": {"kind": "square", "side": 2}, "mixed": "auto", "level": 3})"},
      {"unions", R"({"figure": {"radius": 1, "kind": "circle"}, "mixed": ["auto"]})"},
      {"unions", R"({"mixed": null, "verdict": {"ok": false, "text": "no"}})"},
      {"unions", R"({"mixed": 4, "verdict": {"ok": true, "text": "yes"}})"},
      {"recursive", R"({"tree": {"value": 1, "children": [{"value": 2, "next": {"value": 3}}],
                                 "named": {"a": {"value": 4}}}})"},
      {"recursive", R"({"sum": [1, {"negate": [[], {"negate": 2}]}],
                        "folder": {"files": [{"name": "a.zip", "archive": {"files": []}}]}})"},
      {"names", R"({"class": "a", "content-type": "b", "content_type": "c", "2fa": true, "errno": 1,
                    "NULL": 2, "温度": 3, "a\"b\\c": "d", "Colour": "红", "std": "e"})"}};
  for (const auto& [tool, arguments] : calls) {
    const std::string sent = writeJson(admitted(tool, arguments));
    EXPECT_THAT(plugin.call(tool, sent).json(), isJson(sent));
  }
}

TEST_F(ShapesTest, AMemberStartsAsItsDefault) {
  EXPECT_THAT(plugin.call("optionals", R"({"nullable": 1})").json(),
              isJson(R"({"nullable": 1, "colour": "dark-green", "size": 2.5,
                         "label": "say \"hi\""})"));
}

TEST_F(ShapesTest, EachToolReachesItsMethod) {
  EXPECT_THAT(plugin.call("area", R"({"figure": {"kind": "square", "side": 3}})").json(),
              isJson("9"));
  EXPECT_THAT(plugin.call("order", R"({"id": 5})").json(), isJson(R"({"id": 5})"));
  EXPECT_EQ(plugin.call("delete", R"({"colour": "🙂"})").text(), "🙂");
  EXPECT_THAT(plugin.call("index").json(), isJson(R"({"colour": "dark-green", "sizes": [1, 2]})"));
  EXPECT_EQ(plugin.invoke("index", "{}").status, MORTISE_UNSUPPORTED);
}

TEST_F(ShapesTest, AValueThatCppCannotHoldIsRefusedAndNotBent) {
  const Calls calls = {{"order", R"({"id": 18446744073709551615})"}, {"order", R"({"id": 1.5})"},
                       {"order", R"({"id": 1, "other": 2})"},        {"order", "{}"},
                       {"delete", R"({"colour": "blue"})"},          {"unions", R"({"level": 4})"},
                       {"collections", R"({"pair": ["a"]})"}};
  for (const auto& [tool, arguments] : calls) {
    const Response response = plugin.call(tool, arguments);
    EXPECT_EQ(response.status, MORTISE_FAILED) << arguments;
    EXPECT_THAT(response.text(), says("cannot hold"));
  }
}

TEST_F(ShapesTest, TheWorkOfChoosingAlternativesIsBounded) {
  const auto chain = [&](int length) {
    std::string links = "null";
    for (int i = 0; i < length; ++i) links = fmt::format(R"([{}, "right"])", links);
    return plugin.call("chain", fmt::format(R"({{"links": {}}})", links));
  };
  EXPECT_EQ(chain(10).status, MORTISE_OK);
  EXPECT_THAT(chain(90).text(), says("too deeply"));
}

}  // namespace
}  // namespace mortise::test
