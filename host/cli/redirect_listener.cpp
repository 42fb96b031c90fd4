#include "cli/redirect_listener.hpp"

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <mortise/text.hpp>

#include "base/error.hpp"

namespace mortise::cli {
namespace {

constexpr std::size_t max_request_head = 64 * kibibyte;

/// A browser may open a connection that it never uses.
constexpr std::chrono::seconds time_for_request{2};

std::string targetOfRequest(const Stream& browser) try {
  const Cancellation patience = Cancellation().within(time_for_request);
  std::string head;
  while (head.find("\r\n\r\n") == std::string::npos) {
    if (head.size() > max_request_head || !browser.read(head, patience)) return {};
  }
  const std::size_t start = head.find(' ') + 1;
  return head.substr(start, head.find(' ', start) - start);
} catch (const Error&) {
  return {};
}

void tellBrowser(const Stream& browser, std::string_view status, std::string_view text) {
  browser.write(fmt::format("HTTP/1.1 {}\r\nContent-Type: text/plain\r\nContent-Length: "
                            "{}\r\nConnection: close\r\n\r\n{}",
                            status, text.size(), text),
                {});
}

bool serveBrowser(const Stream& browser, const std::function<bool(std::string_view)>& take) try {
  const bool is_taken = take(targetOfRequest(browser));
  tellBrowser(browser, is_taken ? "200 OK" : "404 Not Found",
              is_taken ? "Mortise is logged in. You can close this page.\n" : "");
  return is_taken;
} catch (const std::exception&) {
  tellBrowser(browser, "400 Bad Request", "The login failed. The terminal says why.\n");
  throw;
}

}  // namespace

RedirectListener::RedirectListener(std::uint16_t port)
    : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
  sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int on = 1;
  setsockopt(socket_.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (bind(socket_.get(), generic, size) != 0 || listen(socket_.get(), SOMAXCONN) != 0 ||
      getsockname(socket_.get(), generic, &size) != 0) {
    throw Error(ErrorKind::usage, "cannot listen on 127.0.0.1:{}: {}", port, describeErrno(errno));
  }
  port_ = ntohs(address.sin_port);
}

std::string RedirectListener::uri() const {
  return fmt::format("http://127.0.0.1:{}/callback", port_);
}

bool RedirectListener::await(const std::function<bool(std::string_view)>& take,
                             const Cancellation& patience) const {
  std::array<pollfd, 2> ways{
      {{.fd = socket_.get(), .events = POLLIN}, {.fd = STDIN_FILENO, .events = POLLIN}}};
  auto& [browser, keyboard] = ways;
  while (awaitAny(ways, patience)) {
    if (Descriptor accepted(
            browser.revents != 0 ? accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC) : -1);
        accepted) {
      if (serveBrowser(Stream(std::move(accepted)), take)) return true;
    }
    if (keyboard.revents == 0) continue;
    std::string line(max_request_head, '\0');
    const ssize_t size = read(STDIN_FILENO, line.data(), line.size());
    if (size <= 0) keyboard.fd = -1;
    if (size > 0 && take(trim(line.substr(0, size)))) return true;
  }
  return false;
}

}  // namespace mortise::cli
