/* The Mortise plugin ABI, version 1. It needs nothing but C11, and a plugin links nothing.
 *
 * A plugin is a shared library that exports one symbol, mortise_plugin_entry. Everything else is
 * an operation: a name and a JSON object go in, and a status and typed parts come out. The ABI
 * grows by operations and JSON fields, which docs/abi.md lists. Either side answers an operation
 * that it does not know with MORTISE_UNSUPPORTED, and ignores a field that it does not know. A
 * status that it does not know counts as MORTISE_FAILED, and such a kind of part as bytes.
 *
 * Tables. Each starts with its own sizeof, as its maker was compiled. Members are only ever added
 * at the end, so read one that is newer than version 1 only if `size` covers it.
 *
 * Memory. Every pointer is borrowed until the function that got it returns. Nothing is freed on
 * the other side, and no exception or longjmp may cross.
 *
 * Threads. The host calls a plugin on threads of its own choosing, and not the same one each time.
 * Each function below says which calls may overlap. A library is never unloaded, and its instances
 * share its globals, so keep all state in the instance.
 */
#ifndef MORTISE_PLUGIN_H
#define MORTISE_PLUGIN_H

/* NOLINTBEGIN(modernize-*): this is C */

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* UTF-8, or for MORTISE_PART_BYTES any bytes. It need not end in a NUL. */
typedef struct mortise_text {
  const char* data;
  size_t size;
} mortise_text;

/* How an operation went. With any status but MORTISE_OK, the sink gets the reason, as text. */
typedef int32_t mortise_status;
enum {
  MORTISE_OK = 0,
  /* It failed, and the model is told why, so that it can act on it. */
  MORTISE_FAILED = 1,
  /* It failed for a reason that may pass. The host tries again where that is safe. */
  MORTISE_PASSING = 2,
  /* It failed, and the run must end. */
  MORTISE_FATAL = 3,
  /* The operation is not known. */
  MORTISE_UNSUPPORTED = 4,
  /* From the host: the run is pausing or stopping, and every later effect says the same. A strategy
   * returns this status at once. */
  MORTISE_STOPPED = 5
};

typedef int32_t mortise_part_kind;
enum {
  MORTISE_PART_TEXT = 0,
  MORTISE_PART_JSON = 1, /* one whole value */
  MORTISE_PART_BYTES = 2 /* an image or a file, with its media type */
};

/* Where results go. Whoever asks for an operation owns its sink. */
typedef struct mortise_sink mortise_sink;
struct mortise_sink {
  size_t size;

  /* Copies one part of the result. `media_type` is empty except for bytes.
   * [any thread; calls on one sink must not overlap] */
  void (*put)(mortise_sink* sink, mortise_part_kind kind, mortise_text media_type,
              mortise_text data);
};

/* The host, as one call of `create` or `invoke` sees it. It is valid until that call returns. */
typedef struct mortise_context mortise_context;
struct mortise_context {
  size_t size;

  /* Asks the host for an effect or a service, and waits for the result.
   * [a strategy: only the thread that runs it, since the order of its effects is the journal's;
   *  otherwise any thread, and calls may overlap] */
  mortise_status (*request)(mortise_context* context, mortise_text operation, mortise_text json,
                            mortise_sink* sink);

  /* Non-zero once nobody waits for the result: the run stopped, or the deadline passed. The host
   * cannot kill a call, so long work should ask often; asking is cheap.
   * [any thread; calls may overlap] */
  int (*cancelled)(mortise_context* context);
};

typedef struct mortise_plugin {
  size_t size;

  /* The oldest version of the ABI that the plugin needs, not the newest that it was built with.
   * A host refuses a version newer than its own. */
  uint32_t abi;

  /* Makes an instance from the settings in `json`, which fit their type, and stores it in
   * `*instance`, which may stay NULL. After a failure, `destroy` is not called. May be NULL.
   * [calls for different instances may overlap] */
  mortise_status (*create)(mortise_text json, mortise_context* context, mortise_sink* sink,
                           void** instance);

  /* May be NULL. An instance with a call that never returns is never destroyed.
   * [once, when no call on the instance is under way] */
  void (*destroy)(void* instance);

  /* Performs an operation. `instance` is NULL for "describe" and "check", which need none.
   * ["describe", "check" and "run": calls may overlap, and "run" may be entered again from within
   *  one of its own effects; all others: one at a time for each instance, unless the manifest says
   *  concurrent = true] */
  mortise_status (*invoke)(void* instance, mortise_text operation, mortise_text json,
                           mortise_context* context, mortise_sink* sink);
} mortise_plugin;

/* The plugin defines this. It returns the same constant table each time, and does nothing else.
 * [any thread; calls may overlap] */
__attribute__((visibility("default"))) const mortise_plugin* mortise_plugin_entry(void);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*) */

#endif
