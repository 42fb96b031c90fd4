/* Conveniences for C, over plugin.h. They are all inline, and no part of the ABI. Names that start
 * with mortise_detail are for this file alone. */
#ifndef MORTISE_HELPERS_H
#define MORTISE_HELPERS_H

/* NOLINTBEGIN(modernize-*, cppcoreguidelines-pro-type-cstyle-cast): this is C */

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <mortise/plugin.h>

static inline mortise_text mortise_text_of(const char* string) {
  const mortise_text text = {string, strlen(string)};
  return text;
}

static inline bool mortise_is(mortise_text text, const char* string) {
  return text.size == strlen(string) && memcmp(text.data, string, text.size) == 0;
}

/* Puts one part, and gives MORTISE_OK. */
static inline mortise_status mortise_answer(mortise_sink* sink, mortise_part_kind kind,
                                            const char* data) {
  sink->put(sink, kind, mortise_text_of(""), mortise_text_of(data));
  return MORTISE_OK;
}

/* Puts the reason for a failure, and gives `status`. */
static inline mortise_status mortise_refuse(mortise_sink* sink, mortise_status status,
                                            const char* reason) {
  mortise_answer(sink, MORTISE_PART_TEXT, reason);
  return status;
}

/* A sink that keeps the first part that it is put. Make one with mortise_new_string, and end it
 * with mortise_free_string. If memory runs out, it stays empty. */
typedef struct mortise_string {
  mortise_sink sink; /* first, so that a pointer to it is a pointer to the whole */
  const char* text;  /* never NULL, and it ends in a NUL */
  char* owned;       /* NULL until it has been given a text */
} mortise_string;

static inline void mortise_detail_keep_part(mortise_sink* sink, mortise_part_kind kind,
                                            mortise_text media_type, mortise_text data) {
  (void)kind;
  (void)media_type;
  mortise_string* string = (mortise_string*)sink;
  if (string->owned) return;
  string->owned = (char*)calloc(data.size + 1, 1);
  if (!string->owned) return;
  if (data.size > 0) memcpy(string->owned, data.data, data.size);
  string->text = string->owned;
}

static inline mortise_string mortise_new_string(void) {
  const mortise_string string = {{sizeof(mortise_sink), mortise_detail_keep_part}, "", NULL};
  return string;
}

static inline void mortise_free_string(mortise_string* string) {
  free(string->owned);
  *string = mortise_new_string();
}

static inline mortise_string mortise_detail_vformat(const char* format, va_list values) {
  mortise_string string = mortise_new_string();
  va_list again;
  va_copy(again, values);
  const int size = vsnprintf(NULL, 0, format, values);
  if (size >= 0) string.owned = (char*)malloc((size_t)size + 1);
  if (string.owned) {
    vsnprintf(string.owned, (size_t)size + 1, format, again);
    string.text = string.owned;
  }
  va_end(again);
  return string;
}

/* As sprintf, into a new string. */
__attribute__((format(printf, 1, 2))) static inline mortise_string mortise_format(
    const char* format, ...) {
  va_list values;
  va_start(values, format);
  const mortise_string string = mortise_detail_vformat(format, values);
  va_end(values);
  return string;
}

/* Asks the host for an operation whose JSON is made as by sprintf, which escapes nothing. The
 * result, or the reason for a failure, replaces what `result` held. */
__attribute__((format(printf, 4, 5))) static inline mortise_status mortise_ask(
    mortise_context* context, mortise_string* result, const char* operation, const char* format,
    ...) {
  va_list values;
  va_start(values, format);
  mortise_string json = mortise_detail_vformat(format, values);
  va_end(values);
  mortise_free_string(result);
  const mortise_status status = context->request(context, mortise_text_of(operation),
                                                 mortise_text_of(json.text), &result->sink);
  mortise_free_string(&json);
  return status;
}

/* A part of the operation's own JSON, such as "/arguments/city": a string without its quotes, and
 * any other value as JSON. It is empty if there is no such part. */
static inline mortise_string mortise_input(mortise_context* context, const char* path) {
  mortise_string part = mortise_new_string();
  if (mortise_ask(context, &part, "input", "{\"path\":\"%s\"}", path) != MORTISE_OK) {
    mortise_free_string(&part);
  }
  return part;
}

/* A part of `json`, as JSON, fit to be put into other JSON. It is empty if there is no such part.
 */
static inline mortise_string mortise_pick(mortise_context* context, const char* json,
                                          const char* path) {
  mortise_string part = mortise_new_string();
  if (mortise_ask(context, &part, "input", "{\"from\":%s,\"path\":\"%s\",\"json\":true}", json,
                  path) != MORTISE_OK) {
    mortise_free_string(&part);
  }
  return part;
}

/* NOLINTEND(modernize-*, cppcoreguidelines-pro-type-cstyle-cast) */

#endif
