#include <mortise/testing.hpp>

int main() {
  auto plugin = mortise::PluginTest::ofTools(MORTISE_PLUGIN_FOLDER);
  mortise::Expectations expect;

  // A model reaches a retriever through this tool.
  expect.answerHas(plugin.call("@search@", {{"query", "Any returns?"}}), "within 30 days");
  return expect.status();
}
