/* A request to the host, and what version 1 promises of the answer. To spare the escapes, the JSON
 * in an exchange has ' for each ". */
#ifndef EXCHANGE_H
#define EXCHANGE_H

#include <mortise/helpers.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct {
  const char* operation;
  const char* json;     /* it may have one $ */
  const char* holds[8]; /* pieces of the answer, up to the first NULL */
  mortise_status status;
} Exchange;

/* `text` with its real quotes, and with `value` for any $. */
static inline mortise_string spelt(const char* text, const char* value) {
  const char* gap = strchr(text, '$');
  mortise_string json = gap ? mortise_format("%.*s%s%s", (int)(gap - text), text, value, gap + 1)
                            : mortise_format("%s", text);
  for (char* at = json.owned; at && *at; ++at) {
    if (*at == '\'') *at = '"';
  }
  return json;
}

/* Prints the answer if it breaks the promise. */
static inline bool isKept(const Exchange* exchange, mortise_status status, const char* answer) {
  bool kept = status == exchange->status;
  for (size_t at = 0; kept && at < COUNT(exchange->holds) && exchange->holds[at]; ++at) {
    mortise_string piece = spelt(exchange->holds[at], "");
    kept = strstr(answer, piece.text) != NULL;
    mortise_free_string(&piece);
  }
  if (!kept) {
    fprintf(stderr, "%s %s gave %d: %s\n", exchange->operation, exchange->json, status, answer);
  }
  return kept;
}

#endif
