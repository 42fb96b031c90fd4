#include <mortise/testing.hpp>

int main() {
  auto plugin = mortise::PluginTest::ofTools(MORTISE_PLUGIN_FOLDER);
  mortise::Expectations expect;

  expect.answer(plugin.call("greet", {{"name", "Ada"}}), "Hello, Ada!");
  expect.errorHas(plugin.call("greet", {{"name", ""}}), "greet was not run");
  return expect.status();
}
