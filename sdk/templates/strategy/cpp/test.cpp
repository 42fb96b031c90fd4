#include <mortise/testing.hpp>

int main() {
  auto plugin = mortise::PluginTest::ofStrategy(MORTISE_PLUGIN_FOLDER, "checks = 1");
  plugin.host().addTool("type lookUp = () => string;",
                        [](const mortise::Json& /*arguments*/) { return "Canberra"; });
  mortise::Expectations expect;

  const std::vector<mortise::Json> replies = {"Sydney.", mortise::callOf("lookUp"), "Canberra."};
  expect.answer(plugin.run("What is the capital of Australia?", replies), "Canberra.");
  return expect.status();
}
