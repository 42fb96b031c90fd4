#include "yaml/yaml.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "support/matchers.hpp"

namespace mortise::test {
namespace {

TEST(Yaml, ScalarsAreThoseOfVersion12) {
  EXPECT_THAT(
      parseYaml("[no, on, 2024-01-01, 007, 1.0.0, '1', !!str 2, +3, .5, 1e3, ~, True, é]"),
      isJson(
          R"(["no", "on", "2024-01-01", "007", "1.0.0", "1", "2", 3, 0.5, 1000.0, null, true, "é"])"));
  EXPECT_THAT(parseYaml("200: a\n1.10: b"), isJson(R"({"200": "a", "1.10": "b"})"));
}

TEST(Yaml, AliasesAndMergesAreExpanded) {
  EXPECT_THAT(parseYaml("a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}\nc: {<<: [*a], x: 4}"),
              isJson(R"({"a": {"x": 1, "y": 2}, "b": {"y": 3, "x": 1}, "c": {"x": 4, "y": 2}})"));
}

TEST(Yaml, AFaultOrABombIsRefusedWithItsLine) {
  std::string bomb = "a0: &a0 [x]\n";
  for (int i = 1; i < 40; ++i) bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  const std::vector<std::pair<std::string, const char*>> cases = {
      {"a: 1\n b: 2", "line 2 is not YAML"},
      {"a: &a [*a]", "no whole anchor"},
      {std::string(200, '['), "over 100 deep"},
      {bomb, "more than 64 MiB"}};
  for (const auto& each : cases) {
    EXPECT_THAT([&] { parseYaml(each.first); }, testing::ThrowsMessage<Error>(says(each.second)));
  }
}

}  // namespace
}  // namespace mortise::test
