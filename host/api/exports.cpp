// The four functions of host.h. No exception leaves them.
#include <future>
#include <map>
#include <mutex>

#include <mortise/host.h>
#include <mortise/text.hpp>

#include "api/host.hpp"
#include "base/concurrency/threads.hpp"
#include "base/log.hpp"
#include "base/version.hpp"

namespace mortise::api {
namespace {

/// The hosts that are open. Any number of threads may use it.
class OpenHosts {
 public:
  struct Entry {
    std::shared_ptr<Host> host;
    std::future<void> released;  ///< ready once nothing holds the host's KeepAlive
  };

  OpenHosts() { setLogLevel(LogLevel::off); }

  mortise_host open(const Json& options) {
    const auto last = std::make_shared<std::promise<void>>();
    Entry entry{.released = last->get_future()};
    KeepAlive keep_alive(last.get(), [last](void* /*promise*/) { last->set_value(); });
    entry.host = std::make_shared<Host>(options, std::move(keep_alive));
    const std::scoped_lock lock(mutex_);
    entries_.emplace(++latest_, std::move(entry));
    return latest_;
  }

  std::shared_ptr<Host> find(mortise_host name) {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(name);
    return found == entries_.end() ? nullptr : found->second.host;
  }

  Entry remove(mortise_host name) {
    const std::scoped_lock lock(mutex_);
    auto node = entries_.extract(name);
    return node ? std::move(node.mapped()) : Entry();
  }

 private:
  std::mutex mutex_;
  std::map<mortise_host, Entry> entries_;  // guarded by mutex_
  mortise_host latest_ = 0;                // guarded by mutex_
};

// Never destroyed: runs may be under way while the program exits.
OpenHosts& openHosts() {
  static OpenHosts& hosts = *new OpenHosts;
  return hosts;
}

std::string_view viewOfText(mortise_text text) {
  return text.data ? std::string_view(text.data, text.size) : std::string_view();
}

Json inputOf(mortise_text json) {
  const std::string_view text = viewOfText(json);
  try {
    return text.empty() ? Json(JsonObject()) : parseJson(text);
  } catch (const JsonError& error) {
    throw Error(ErrorKind::usage, "the input is not JSON: {}", error.what());
  }
}

void put(mortise_sink* sink, mortise_part_kind kind, std::string_view data) {
  if (sink) sink->put(sink, kind, {"", 0}, {data.data(), data.size()});
}

void putFailure(mortise_sink* sink, ErrorKind kind, std::string_view reason) {
  put(sink, MORTISE_PART_TEXT, mendUtf8(reason));
  put(sink, MORTISE_PART_JSON, writeJson(JsonObject{{"kind", nameOf(kind)}}));
}

/// Writes the result of `work` to `sink`, or why it failed. No result means an unknown operation.
template <typename Work>
mortise_status answer(mortise_sink* sink, std::string_view operation, Work work) noexcept {
  try {
    if (const std::optional<Json> result = work()) {
      put(sink, MORTISE_PART_JSON, writeJson(*result));
      return MORTISE_OK;
    }
    putFailure(
        sink, ErrorKind::usage,
        fmt::format("libmortise {} has no operation `{}`", version(), shorten(operation, 80)));
    return MORTISE_UNSUPPORTED;
  } catch (const Error& error) {
    putFailure(sink, error.kind(), error.what());
  } catch (const std::exception& error) {
    putFailure(sink, ErrorKind::internal, error.what());
  }
  return MORTISE_FAILED;
}

Json setLog(const Json& input, const Callback& callback) {
  checkInput("log", *types::parseType(R"({level?: "debug" | "info" | "warning" | "error"})"),
             input);
  setLogLevel(LogLevel::off);
  setLogReceiver([callback](LogLevel level, std::string_view message) {
    if (!callback) return;
    notify(*callback, "log", JsonObject{{"level", nameOf(level)}, {"message", message}});
  });
  if (callback)
    setLogLevel(enumNamed<LogLevel>(textField(input, "level")).value_or(LogLevel::warning));
  return JsonObject();
}

std::optional<Json> request(mortise_host name, std::string_view operation, mortise_text json,
                            const mortise_callback* table) {
  const std::shared_ptr<Host> host = openHosts().find(name);
  // The log is shared by all hosts, so its callback must not keep one from closing.
  const bool of_host = host && operation != "log";
  Callback callback = adoptCallback(table, of_host ? host->keepAlive() : nullptr);
  const Json input = inputOf(json);
  if (operation == "version") return JsonObject{{"version", version()}};
  if (operation == "log") return setLog(input, callback);
  if (!host) throw Error(ErrorKind::usage, "the host is closed, or was never opened");
  return host->perform(operation, input, callback);
}

bool closeWithin(mortise_host name, Duration timeout) {
  OpenHosts::Entry entry = openHosts().remove(name);
  if (!entry.host) return true;
  // Stopping a run and destroying a plugin both run code that may hang.
  runInBackground([host = std::move(entry.host)] { host->close(); });
  return entry.released.wait_for(timeout) == std::future_status::ready;
}

}  // namespace
}  // namespace mortise::api

namespace api = mortise::api;

mortise_status mortise_open(mortise_text json, mortise_sink* sink, mortise_host* host) {
  return api::answer(sink, "open", [&] {
    if (!host) throw mortise::Error(mortise::ErrorKind::usage, "`host` is NULL");
    *host = 0;
    *host = api::openHosts().open(api::inputOf(json));
    return mortise::Json(mortise::JsonObject());
  });
}

mortise_status mortise_request(mortise_host host, mortise_text operation, mortise_text json,
                               const mortise_callback* callback, mortise_sink* sink) {
  const std::string_view name = api::viewOfText(operation);
  return api::answer(sink, name, [&] { return api::request(host, name, json, callback); });
}

int mortise_descriptor(mortise_host host) {
  const auto found = api::openHosts().find(host);
  return found ? found->mailbox().descriptor() : -1;
}

mortise_status mortise_close(mortise_host host, uint32_t timeout_ms) {
  try {
    return api::closeWithin(host, mortise::Duration(timeout_ms)) ? MORTISE_OK : MORTISE_FAILED;
  } catch (const std::exception&) {
    return MORTISE_FAILED;
  }
}
