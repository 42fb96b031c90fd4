#include <mortise/helpers.h>

#include "@name@.gen.h" /* made from plugin.toml: MORTISE_DESCRIPTION */

/* It is asked at each stage in `sees`. Any status but MORTISE_OK counts as a refusal. */
static mortise_status review(mortise_context* context, mortise_sink* sink) {
  mortise_string tool = mortise_input(context, "/tool");
  mortise_string degrees = mortise_input(context, "/arguments/temp");
  const char* verdict = "{\"verdict\": \"pass\"}";
  if (strcmp(tool.text, "setRoomTemp") == 0 && strtod(degrees.text, NULL) > 85) {
    verdict = "{\"verdict\": \"refuse\", \"reason\": \"no room may be warmer than 85 degrees\"}";
  }
  mortise_free_string(&degrees);
  mortise_free_string(&tool);
  return mortise_answer(sink, MORTISE_PART_JSON, verdict);
}

static mortise_status invoke(void* instance, mortise_text operation, mortise_text json,
                             mortise_context* context, mortise_sink* sink) {
  (void)instance;
  (void)json;
  if (mortise_is(operation, "describe")) {
    return mortise_answer(sink, MORTISE_PART_JSON, MORTISE_DESCRIPTION);
  }
  if (mortise_is(operation, "review")) return review(context, sink);
  return mortise_refuse(sink, MORTISE_UNSUPPORTED, "It has no such operation.");
}

const mortise_plugin* mortise_plugin_entry(void) {
  static const mortise_plugin plugin = {.size = sizeof plugin, .abi = 1, .invoke = invoke};
  return &plugin;
}
