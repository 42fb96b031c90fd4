#include <mortise/testing.hpp>

int main() {
  auto plugin = mortise::PluginTest::ofTools(MORTISE_PLUGIN_FOLDER, "[plugins.thermostat]");
  mortise::Expectations expect;

  expect.answerHas(plugin.call("setRoomTemp", {{"temp", 70}}), "70");
  expect.errorHas(plugin.call("setRoomTemp", {{"temp", 90}}), "warmer than 85");
  return expect.status();
}
