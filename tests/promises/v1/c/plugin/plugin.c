/* A plugin as it was built for version 1: it answers each operation, and asks for each. */
#include "../exchange.h"

/* What mortise-gen wrote then. A later host must come to the same hashes. */
static const char description[] =
    "{'tools': {'greet': '61218d09d42159cc', 'useServices': 'f6c42fc25911bec0',"
    " 'draw': 'c8b40477f2745633', 'fail': '7ff4eeed5995882c', 'shapes': 'a236fa2d1b606d65'},"
    " 'config': 'eb6cac280ff9720f', 'retriever': true, 'options': '06cf575719568c73'}";

/* $ is a server's URL. */
static const Exchange services[] = {
    {"input", "{'path': '/tool'}", {"useServices"}},
    {"input", "{'from': {'a': ['b']}, 'path': '/a/0', 'json': true}", {"'b'"}},
    {"input", "{'path': '/absent'}", {NULL}, MORTISE_FAILED},
    {"context",
     "{'field_of_the_future': 1}",
     {"'run':'", "'scope':'ann'", "'agent':'elder'", "'conversation':", "'values':{'plan':'gold'}",
      "'key':'", "'time_left_ms':"}},
    {"log", "{'level': 'warning', 'message': 'Logged by the elder.'}"},
    {"progress", "{'done': 1, 'total': 2, 'message': 'Halfway.'}"},
    {"validate", "{'type': 'integer', 'value': 1.5}", {"'valid':false", "'errors':['"}},
    {"validate",
     "{'type': {'type': 'array'}, 'text': '[1,]'}",
     {"'valid':true", "'value':[1]", "'errors':[]"}},
    {"notes", "{'items': [{'set': 'a', 'value': [7]}]}"},
    {"notes", "{'items': [{'list': ''}]}", {"'notes':[", "'key':'a'", "'value':[7]", "'time':"}},
    {"notes", "{'items': [{'get': 'a'}]}", {"'value':[7]"}},
    {"notes", "{'items': [{'erase': 'a'}]}"},
    {"notes", "{'items': [{'list': ''}]}", {"'notes':[]"}},
    {"http",
     "{'url': '$', 'method': 'POST', 'query': {'q': 'a b'}, 'headers': {'X-Age': '1'},"
     " 'body': 'ping', 'timeout_ms': 9000, 'max_bytes': 900, 'max_redirects': 1,"
     " 'interval_ms': 0, 'max_age_ms': 0}",
     {"'status':200", "'url':'http", "'headers':{"}},
    {"http", "{'url': '$', 'public_only': true}", {NULL}, MORTISE_FAILED},
    {"http", "{'url': '$', 'hosts': ['example.org']}", {NULL}, MORTISE_FAILED},
    {"uncache", "{'url': '$'}"},
    {"embed", "{'texts': ['a'], 'model': 'vectors'}", {"'model':'small'", "'vectors':[[0.5,1]]"}},
    {"embed", "{'texts': ['a']}", {NULL}, MORTISE_UNSUPPORTED},
    {"operation of the future", "{}", {NULL}, MORTISE_UNSUPPORTED},
};

/* $ is a transcript. The replies are those of agent.toml. */
static const Exchange effects[] = {
    {"input", "{'path': ''}", {"'task':'Go.'", "'sources':['elder']", "'roles':[", "'effect':"}},
    {"tool", "{'name': 'greet'}", {"'signature':'", "'parameters':{"}},
    {"transcript", "{'from': $}", {"'transcript':"}},
    {"transcript", "{'from': 'blank', 'task': 'Sum up.', 'typed': false}", {"'transcript':"}},
    {"append", "{'transcript': $, 'role': 'user', 'text': 'Greet Ann.'}"},
    {"complete",
     "{'items': [{'transcript': $, 'tools': true, 'ask_user': true}]}",
     {"'text':'", "'calls':[{", "'id':'", "'name':'greet'", "'arguments':'{"}},
    {"call",
     "{'items': [{'name': 'greet', 'arguments': {'name': 'Ann'}}, {'name': 'greet'}]}",
     {"'text':'Good day, Ann'", "'failed':false", "'ran':true", "'failed':true", "'ran':false"}},
    {"complete",
     "{'items': [{'transcript': $, 'tools': ['greet'], 'model': 'critic', 'temperature': 0,"
     " 'type': '{ n: integer }', 'stop': ['END'], 'keep': false}]}",
     {"'value':{'n':3}"}},
    {"retrieve",
     "{'items': [{'query': 'haste', 'top': 1, 'sources': ['elder']}]}",
     {"'id':'p1'", "'title':'haste'", "'text':'Make", "'url':'proverb:1'",
      "'score':", "'source':'elder'", "'failures':[]"}},
    {"notes", "{'items': [{'set': 'b', 'value': 2}]}"},
    {"notes", "{'items': [{'get': 'b'}]}", {"'value':2"}},
    {"step", "{'items': [{'kind': 'thought', 'text': 'Onwards.', 'data': {'n': 1}}]}"},
    {"run",
     "{'items': [{'strategy': {'name': 'tools'}, 'task': 'Greet Bo.', 'instructions': 'Briefly.',"
     " 'hints': 'user', 'model': 'critic', 'tools': ['greet'], 'sources': [], 'final': false}]}",
     {"'answer':'Greeted.'", "'unconfirmed':false", "'wrote':false", "'origin':'greet",
      "'text':'Good day, Bo'"}},
    {"run", "{'items': [{'strategy': {'name': 'direct'}}]}", {"'error':'"}},
    {"together",
     "{'call': [{'name': 'greet', 'arguments': {'name': 'Cy'}}], 'retrieve': [{'query': 'x'}]}",
     {"'call':[{", "Good day, Cy", "'retrieve':[{"}},
    {"ask", "{'items': [{'question': 'Go on?'}]}", {"'answer':'Yes.'"}},
};

static mortise_status perform(mortise_context* context, const Exchange* exchanges, size_t count,
                              const char* value) {
  mortise_status outcome = MORTISE_OK;
  for (size_t at = 0; at < count && outcome == MORTISE_OK; ++at) {
    mortise_string json = spelt(exchanges[at].json, value);
    mortise_string said = mortise_new_string();
    outcome = mortise_ask(context, &said, exchanges[at].operation, "%s", json.text);
    if (outcome != MORTISE_STOPPED) {
      outcome = isKept(&exchanges[at], outcome, said.text) ? MORTISE_OK : MORTISE_FATAL;
    }
    mortise_free_string(&said);
    mortise_free_string(&json);
  }
  return outcome;
}

/* Puts `text`, with the part of the input at `path` for any $. */
static mortise_status answer(mortise_context* context, mortise_sink* sink, mortise_part_kind kind,
                             const char* text, const char* path) {
  mortise_string value = path ? mortise_input(context, path) : mortise_new_string();
  mortise_string whole = spelt(text, value.text);
  mortise_answer(sink, kind, whole.text);
  mortise_free_string(&whole);
  mortise_free_string(&value);
  return MORTISE_OK;
}

static bool has(mortise_context* context, const char* path, const char* piece) {
  mortise_string part = mortise_input(context, path);
  const bool found = part.owned && strstr(part.text, piece);
  mortise_free_string(&part);
  return found;
}

static mortise_status call(const mortise_string* greeting, mortise_context* context,
                           mortise_sink* sink) {
  if (context->cancelled(context)) return mortise_refuse(sink, MORTISE_FAILED, "Nobody waits.");
  if (has(context, "/tool", "greet")) {
    mortise_string text = mortise_format("%s, $", greeting->text);
    answer(context, sink, MORTISE_PART_TEXT, text.text, "/arguments/name");
    mortise_free_string(&text);
    return MORTISE_OK;
  }
  if (has(context, "/tool", "draw")) {
    mortise_answer(sink, MORTISE_PART_TEXT, "A dot.");
    sink->put(sink, MORTISE_PART_BYTES, mortise_text_of("image/png"), mortise_text_of("\x89PNG"));
    return MORTISE_OK;
  }
  if (has(context, "/tool", "fail")) {
    mortise_string status = mortise_input(context, "/arguments/status");
    const long number = strtol(status.text, NULL, 10);
    mortise_free_string(&status);
    return mortise_refuse(sink, (mortise_status)number, "As asked.");
  }
  mortise_string url = mortise_input(context, "/arguments/url");
  const mortise_status status = perform(context, services, COUNT(services), url.text);
  mortise_free_string(&url);
  return status == MORTISE_OK ? mortise_answer(sink, MORTISE_PART_JSON, "true") : status;
}

static mortise_status run(mortise_context* context, mortise_sink* sink) {
  mortise_string said = mortise_new_string();
  mortise_status status = mortise_ask(context, &said, "transcript", "{\"hints\": \"user\"}");
  mortise_string chat = mortise_pick(context, said.text, "/transcript");
  if (status == MORTISE_OK) status = perform(context, effects, COUNT(effects), chat.text);
  mortise_free_string(&chat);
  mortise_free_string(&said);
  if (status != MORTISE_OK) return status;
  return answer(context, sink, MORTISE_PART_JSON, "{'answer': 'Kept.', 'unconfirmed': true}", NULL);
}

static const char* findings(mortise_context* context) {
  if (has(context, "/options", "inner")) return "{'strategies': [['inner']]}";
  if (has(context, "/config/greeting", "Go away")) {
    return "{'faults': [{'path': ['greeting'], 'message': 'is rude'}]}";
  }
  return "{'warnings': []}";
}

static mortise_status invoke(void* instance, mortise_text operation, mortise_text json,
                             mortise_context* context, mortise_sink* sink) {
  (void)json;
  if (mortise_is(operation, "call")) return call(instance, context, sink);
  if (mortise_is(operation, "run")) return run(context, sink);
  if (mortise_is(operation, "describe")) {
    return answer(context, sink, MORTISE_PART_JSON, description, NULL);
  }
  if (mortise_is(operation, "check")) {
    return answer(context, sink, MORTISE_PART_JSON, findings(context), NULL);
  }
  if (mortise_is(operation, "retrieve") && has(context, "/top", "")) {
    return answer(context, sink, MORTISE_PART_JSON,
                  "{'hits': [{'id': 'p1', 'title': '$', 'text': 'Make haste slowly.',"
                  " 'url': 'proverb:1', 'score': 0.5}]}",
                  "/query");
  }
  if (mortise_is(operation, "index")) return mortise_answer(sink, MORTISE_PART_TEXT, "Indexed.");
  if (mortise_is(operation, "ended") && has(context, "/run", "")) {
    if (has(context, "/status", "done")) fputs("The elder saw a run end.\n", stderr);
    return MORTISE_OK;
  }
  return MORTISE_UNSUPPORTED;
}

static mortise_status create(mortise_text json, mortise_context* context, mortise_sink* sink,
                             void** instance) {
  (void)json;
  if (!has(context, "/instance", "elder") || !has(context, "/folder", "/") ||
      !has(context, "/plugin_folder", "elder")) {
    return mortise_refuse(sink, MORTISE_FAILED, "It was not told its name and its folders.");
  }
  mortise_string* greeting = malloc(sizeof *greeting);
  if (!greeting) return MORTISE_FAILED;
  *greeting = mortise_input(context, "/config/greeting");
  *instance = greeting;
  return MORTISE_OK;
}

static void destroy(void* instance) {
  mortise_free_string(instance);
  free(instance);
}

const mortise_plugin* mortise_plugin_entry(void) {
  static const mortise_plugin plugin = {sizeof plugin, 1, create, destroy, invoke};
  return &plugin;
}
