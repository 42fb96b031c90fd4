#include "store/postgres/listener.hpp"

#include <array>
#include <cerrno>

#include <poll.h>
#include <sys/eventfd.h>

#include "base/concurrency/threads.hpp"
#include "base/log.hpp"

namespace mortise::store::postgres {
namespace {

constexpr int reconnect_interval_ms = 200;

std::string fromHexadecimal(const std::string& digits) {
  std::size_t size = 0;
  const std::string escaped = "\\x" + digits;
  const std::unique_ptr<unsigned char, decltype(&PQfreemem)> bytes(
      PQunescapeBytea(reinterpret_cast<const unsigned char*>(escaped.c_str()), &size), PQfreemem);
  return {bytes.get(), bytes.get() + size};
}

}  // namespace

Listener::Listener(std::string url, Handlers handlers)
    : url_(std::move(url)), handlers_(std::move(handlers)), stop_(::eventfd(0, EFD_CLOEXEC)) {
  if (!stop_) throw Error(ErrorKind::store, "cannot watch the store: {}", describeErrno(errno));
  connect();
  thread_ = startThread([this] {
    do {
      deliverNotifications();
    } while (awaitInput());
  });
}

Listener::~Listener() {
  ::eventfd_write(stop_.get(), 1);
  thread_.join();
}

void Listener::connect() {
  connection_.emplace(url_).runScript(
      fmt::format("LISTEN {}; LISTEN {}", changes_channel, cancels_channel));
}

void Listener::deliverNotifications() {
  try {
    if (!connection_) {
      connect();
      handlers_.reconnected();
    }
    for (const auto& [channel, payload] : connection_->notifications()) {
      const auto& handler = channel == cancels_channel ? handlers_.cancelled : handlers_.changed;
      handler(fromHexadecimal(payload));
    }
  } catch (const std::exception& error) {
    logAt(LogLevel::debug, "while listening to the store: {}", error.what());
    connection_.reset();
  }
}

/// Returns false when it is time to stop.
bool Listener::awaitInput() const {
  std::array sources{pollfd{.fd = stop_.get(), .events = POLLIN},
                     pollfd{.fd = connection_ ? connection_->socket() : -1, .events = POLLIN}};
  ::poll(sources.data(), sources.size(), connection_ ? -1 : reconnect_interval_ms);
  return sources[0].revents == 0;
}

}  // namespace mortise::store::postgres
