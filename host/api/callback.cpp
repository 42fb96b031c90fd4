#include "api/callback.hpp"

#include <cstddef>
#include <exception>

#include <unistd.h>

#include "base/error.hpp"
#include "loader/basic_services.hpp"
#include "loader/library.hpp"

namespace mortise::api {
namespace {

/// The table as it was in the first version. Later members are read only if its size has them.
constexpr std::size_t first_table_size = offsetof(mortise_callback, release) + sizeof(void (*)());

struct Adopted {
  KeepAlive keep_alive;
  mortise_callback table;
};

/// An interpreter that is exiting ends any thread that enters it with pthread_exit, whose unwinding
/// would abort the process on reaching the host's frames. Such a thread stays here instead.
template <typename Call>
auto enterProgram(Call call) {
  try {
    return call();
  } catch (...) {
    // The unwinding of pthread_exit is no C++ exception, so it has no exception_ptr.
    if (std::current_exception()) throw;
    for (;;) pause();
  }
}

mortise_status invokeAdopted(void* instance, mortise_text operation, mortise_text json,
                             mortise_context* context, mortise_sink* sink) {
  const mortise_callback& table = static_cast<Adopted*>(instance)->table;
  return enterProgram([&] { return table.invoke(table.data, operation, json, context, sink); });
}

void releaseAdopted(void* instance) {
  const std::unique_ptr<Adopted> adopted(static_cast<Adopted*>(instance));
  const mortise_callback& table = adopted->table;
  if (table.release) enterProgram([&] { table.release(table.data); });
}

constexpr mortise_plugin adopted_table{
    .size = sizeof(mortise_plugin), .abi = 1, .destroy = releaseAdopted, .invoke = invokeAdopted};

}  // namespace

Callback adoptCallback(const mortise_callback* table, KeepAlive keep_alive) {
  if (!table) return nullptr;
  if (table->size < first_table_size) {
    throw Error(ErrorKind::usage, "set the callback's size to sizeof(mortise_callback)");
  }
  Callback callback =
      loader::adoptInstance(adopted_table, new Adopted{std::move(keep_alive), *table});
  // Checked after adopting, so that the callback is released even when it is refused.
  if (!table->invoke) throw Error(ErrorKind::usage, "the callback has no `invoke`");
  return callback;
}

void notify(loader::Plugin& listener, std::string_view operation, const Json& message) {
  loader::BasicServices services("program");
  listener.invoke(operation, writeJson(message), services);
}

}  // namespace mortise::api
