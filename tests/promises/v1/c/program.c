/* A program as it was built for version 1: it asks libmortise for each operation. It prints the
 * first answer that breaks a promise, and then exits with 1. */
#include <poll.h>
#include <stdatomic.h>

#include <mortise/host.h>

#include "exchange.h"

static const char manifest[] =
    "[model]\\nurl = \\'program\\'\\nname = \\'own\\'\\n[tools.twice]\\napproval = \\'ask\\'";

/* These take a callback. */
static const Exchange additions[] = {
    {"tool",
     "{'signature': 'function twice(n: integer): integer;', 'effect': 'write',"
     " 'idempotent': true, 'timeout_ms': 9000, 'concurrent': true, 'external': false}"},
    {"model", "{'name': 'own', 'concurrent': true}"},
};

/* $ is the manifest. */
static const Exchange loading[] = {
    {"tool",
     "{'signature': {'name': 'wait', 'description': 'Wait.', 'parameters': {'type': 'object'}},"
     " 'external': true}"},
    {"load",
     "{'agent': 'a', 'text': '$', 'folder': '.', 'set': ['agent.name=old']}",
     {"'agent':'a'", "'name':'old'", "'twice'", "'wait'", "'warnings':["}},
    {"load", "{'path': 'absent.toml'}", {"absent.toml"}, MORTISE_FAILED},
    {"operation of the future", "{}", {NULL}, MORTISE_UNSUPPORTED},
};

static const Exchange watched = {
    "run",
    "{'agent': 'a', 'input': 'Go.', 'run': 'one', 'scope': 'ann', 'conversation': 'talk',"
    " 'context': {'plan': 'gold'}, 'wait': true, 'events': true}",
    {"'run':'one'", "'status':'paused'", "'id':'1.0'", "'kind':'approval'", "'tool':'twice'",
     "'arguments':{'n':1}", "'model_calls':1"}};

static const Exchange deciding[] = {
    {"resume",
     "{'run': 'one', 'id': '1.0', 'by': 'desk', 'edit': {'n': 21}}",
     {"'status':'done'", "'answer':'It is 42.'", "'tool_calls':1"}},
    {"report", "{'run': 'one'}", {"'status':'done'"}},
    {"run", "{'agent': 'a', 'input': 'Go.', 'run': 'two'}", {"'status':'paused'"}},
    {"cancel", "{'run': 'two'}"},
    {"runs", "{'status': 'cancelled', 'limit': 5}", {"'runs':[{", "'run':'two'"}},
    {"runs", "{'scope': 'ann', 'conversation': 'talk'}", {"'run':'one'"}},
    {"forget", "{'scope': 'ann'}", {"'runs':1", "'notes':0", "'still_running':0"}},
    {"forget", "{'run': 'two', 'older_than_ms': 60000}", {"'runs':0"}},
    {"run", "{'agent': 'a', 'tool': 'wait', 'arguments': {}, 'run': 'three'}", {"'external'"}},
    {"resume", "{'run': 'three', 'result': 7, 'wait': false}", {"'status':'running'"}},
};

static const Exchange ending[] = {
    {"poll",
     "{'timeout_ms': 9000}",
     {"'events':[{", "'run':'three'", "'kind':'report'", "'body':{", "'answer':'7'",
      "'dropped':0"}},
    {"unload", "{'agent': 'a'}"},
};

static const Exchange of_the_process[] = {
    {"version", "", {"'version':'"}},
    {"log", "{'level': 'error'}"},
};

typedef struct {
  atomic_int events;
  atomic_int releases;
} Counts;

static mortise_status invoke(void* data, mortise_text operation, mortise_text json,
                             mortise_context* context, mortise_sink* sink) {
  (void)json;
  if (mortise_is(operation, "event")) {
    ++((Counts*)data)->events;
    return MORTISE_OK;
  }
  if (mortise_is(operation, "call")) return mortise_answer(sink, MORTISE_PART_JSON, "42");
  if (!mortise_is(operation, "complete")) return MORTISE_UNSUPPORTED;

  mortise_string messages = mortise_input(context, "/messages");
  const bool has_result = strstr(messages.text, "tool_call_id") != NULL;
  mortise_free_string(&messages);
  if (has_result) return mortise_answer(sink, MORTISE_PART_TEXT, "It is 42.");
  return mortise_answer(sink, MORTISE_PART_JSON,
                        "{\"calls\": [{\"name\": \"twice\", \"arguments\": {\"n\": 1}}]}");
}

static void release(void* data) {
  ++((Counts*)data)->releases;
}

static bool perform(mortise_host host, const Exchange* exchanges, size_t count,
                    const mortise_callback* callback) {
  bool kept = true;
  for (size_t at = 0; at < count && kept; ++at) {
    mortise_string json = spelt(exchanges[at].json, manifest);
    mortise_string said = mortise_new_string();
    const mortise_status status = mortise_request(host, mortise_text_of(exchanges[at].operation),
                                                  mortise_text_of(json.text), callback, &said.sink);
    kept = isKept(&exchanges[at], status, said.text);
    mortise_free_string(&said);
    mortise_free_string(&json);
  }
  return kept;
}

static bool becomesReadable(int descriptor) {
  struct pollfd wanted = {.fd = descriptor, .events = POLLIN};
  return poll(&wanted, 1, 9000) == 1;
}

int main(void) {
  static Counts counts;
  const mortise_callback callback = {sizeof callback, &counts, invoke, release};
  mortise_host host = 0;
  if (mortise_open(mortise_text_of("{\"store\": \"memory\"}"), NULL, &host) != MORTISE_OK) return 1;

  const bool kept =
      perform(0, of_the_process, COUNT(of_the_process), NULL) &&
      perform(host, additions, COUNT(additions), &callback) &&
      perform(host, loading, COUNT(loading), NULL) && perform(host, &watched, 1, &callback) &&
      perform(host, deciding, COUNT(deciding), NULL) && becomesReadable(mortise_descriptor(host)) &&
      perform(host, ending, COUNT(ending), NULL);
  const mortise_status closed = mortise_close(host, 9000);
  printf("%d callbacks were released.\n", counts.releases);
  return kept && closed == MORTISE_OK && counts.events > 0 ? 0 : 1;
}
