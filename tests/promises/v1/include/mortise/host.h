/* libmortise, the host as a library. This header needs nothing but C11.
 *
 * As in plugin.h, whose types it uses, everything is an operation: a name and a JSON object go in,
 * and a status and parts come out. The API grows by operations and JSON fields, which
 * docs/embedding-api.md lists. An unknown operation is MORTISE_UNSUPPORTED, and an unknown field is
 * refused, so that a slip is never ignored. A program must ignore the fields, events and operations
 * that it is given and does not know.
 *
 * Results. With MORTISE_OK, the sink gets one JSON part. With any other status it gets the reason
 * as text, and then the JSON part {"kind": ...}. A sink may be NULL. Empty `json` stands for {}.
 *
 * Memory. Every pointer is borrowed until the function that got it returns. Nothing is freed on the
 * other side, and no exception or longjmp may cross.
 *
 * The process stays the program's. The library installs no signal handler, blocks signals on its
 * own threads, prints nothing, and writes no file unless it is given a store. It is never unloaded,
 * and cannot be used in the child of a fork.
 */
#ifndef MORTISE_HOST_H
#define MORTISE_HOST_H

/* NOLINTBEGIN(modernize-*): this is C */

#include <mortise/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MORTISE_API __attribute__((visibility("default")))

/* Names a host. It is never 0 and never used twice, so a request to a closed host only fails. */
typedef uint64_t mortise_host;

/* A function of the program: a tool, a model, a listener to a run, or the log. */
typedef struct mortise_callback {
  size_t size; /* its sizeof, as for the tables of plugin.h */
  void* data;

  /* As a plugin's `invoke`, with `data` for the instance.
   * [any thread; calls do not overlap, unless a tool or a model was added as `concurrent`] */
  mortise_status (*invoke)(void* data, mortise_text operation, mortise_text json,
                           mortise_context* context, mortise_sink* sink);

  /* The host is done with `data`. It is called even if the request fails. May be NULL.
   * [once, on any thread, when no call is under way] */
  void (*release)(void* data);
} mortise_callback;

/* Makes a host, and stores its name in `*host`, or 0 after a failure.
 * [any thread; calls may overlap] */
MORTISE_API mortise_status mortise_open(mortise_text json, mortise_sink* sink, mortise_host* host);

/* Performs an operation. `callback` is for those that take one, and is otherwise NULL; the table is
 * copied. "version" and "log" concern the whole process, and take 0 for `host`.
 * [any thread, a callback's too; calls may overlap] */
MORTISE_API mortise_status mortise_request(mortise_host host, mortise_text operation,
                                           mortise_text json, const mortise_callback* callback,
                                           mortise_sink* sink);

/* A descriptor that is readable while "poll" has events to give, or -1 if the host is closed. Only
 * wait on it, and not after mortise_close; never read or close it.
 * [any thread; calls may overlap] */
MORTISE_API int mortise_descriptor(mortise_host host);

/* Interrupts every run, which a durable store keeps resumable, and ends the host. It returns within
 * `timeout_ms`. MORTISE_OK says that all callbacks have been released. MORTISE_FAILED says that
 * something is still running: each callback is then released once nothing can call it.
 * [any thread; requests that are under way return early] */
MORTISE_API mortise_status mortise_close(mortise_host host, uint32_t timeout_ms);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*) */

#endif
