#include "net/transport/transfer.hpp"

#include <algorithm>
#include <cerrno>

#include <fmt/format.h>
#include <netdb.h>
#include <sys/socket.h>

#include <mortise/text.hpp>

#include "net/transport/failure.hpp"
#include "net/transport/options.hpp"

namespace mortise::net {
namespace {

constexpr std::size_t max_header_bytes = 256 * kibibyte;

/// As good as for ever, and yet it can be added to a time.
constexpr Duration longest_patience = std::chrono::years(100);

/// Past a delayed acknowledgement, and about what a new connection would cost.
constexpr Duration wait_for_end = std::chrono::milliseconds(100);

/// Empty if it is no IP address.
std::array<char, NI_MAXHOST> spell(const curl_sockaddr& address) {
  std::array<char, NI_MAXHOST> text{};
  ::getnameinfo(&address.addr, address.addrlen, text.data(), text.size(), nullptr, 0,
                NI_NUMERICHOST);
  return text;
}

}  // namespace

Transfer::Transfer(const Request& request, const Url& url, const Cancellation& cancellation,
                   const Reader& reader)
    : request_(request),
      url_(url),
      cancellation_(cancellation),
      reader_(reader),
      response_{.url = request.url} {
  CURL* const easy = handle();
  header_list_ = setOptions(easy, request, url);
  // Streamed events are small, and each run that waits for its model holds this buffer.
  curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, static_cast<long>((reader ? 2 : 16) * kibibyte));
  curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, detail_.data());
  curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, onHeader);
  curl_easy_setopt(easy, CURLOPT_HEADERDATA, this);
  curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, onBody);
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, this);
  curl_easy_setopt(easy, CURLOPT_XFERINFOFUNCTION, onProgress);
  curl_easy_setopt(easy, CURLOPT_XFERINFODATA, this);
  curl_easy_setopt(easy, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, onConnected);
  curl_easy_setopt(easy, CURLOPT_PREREQDATA, this);
  curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, onOpenSocket);
  curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, this);
}

Clock::time_point Transfer::deadline() const {
  if (code_ || thrown_ || stopToken().stop_requested()) return Clock::time_point::min();
  if (hang_up_) return *hang_up_;
  return std::min(cancellation_.deadline,
                  last_progress_ + std::min(request_.patience, longest_patience));
}

Transfer::Reading Transfer::read(std::string_view bytes) const try {
  cancellation_.check();  // a stream that never pauses must still end at the deadline
  return reader_(response_, bytes);
} catch (...) {
  return std::current_exception();
}

void Transfer::heed(const Reading& reading) {
  if (const auto* thrown = std::get_if<std::exception_ptr>(&reading)) thrown_ = *thrown;
  if (reading == Reading(Flow::progress)) noteProgress();
  if (reading == Reading(Flow::enough)) hang_up_ = Clock::time_point::min();
  if (reading == Reading(Flow::finished)) hang_up_ = Clock::now() + wait_for_end;
  if (thrown_ || hang_up_) unread_.clear();
}

Response Transfer::takeResponse() {
  if (hang_up_) return std::move(response_);
  if (thrown_) std::rethrow_exception(thrown_);
  if (code_ == CURLE_OK && unread_.empty()) return std::move(response_);
  cancellation_.check();
  throw code_ ? failed() : givenUp();
}

std::size_t Transfer::onHeader(char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
  return static_cast<Transfer*>(self)->deliver(&Transfer::takeHeader, {bytes, size});
}

std::size_t Transfer::onBody(char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
  return static_cast<Transfer*>(self)->deliver(&Transfer::takeBody, {bytes, size});
}

int Transfer::onProgress(void* self, curl_off_t /*to_download*/, curl_off_t /*downloaded*/,
                         curl_off_t /*to_upload*/, curl_off_t uploaded) {
  Transfer& transfer = *static_cast<Transfer*>(self);
  if (std::exchange(transfer.uploaded_, uploaded) < uploaded) transfer.noteProgress();
  return 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter): libcurl decides the type
int Transfer::onConnected(void* self, char* remote_address, char* /*local_address*/,
                          int /*remote_port*/, int /*local_port*/) {
  Transfer& transfer = *static_cast<Transfer*>(self);
  // A kept connection may have been opened for a request that had no guard.
  if (!transfer.admits(remote_address)) return CURL_PREREQFUNC_ABORT;

  // If a kept connection closes with no answer, libcurl sends the request again on a new one. But
  // the server may have acted before it closed.
  const bool again = std::exchange(transfer.sent_, true);
  const std::string_view method = transfer.request_.method;
  return again && method != "GET" && method != "HEAD" ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

curl_socket_t Transfer::onOpenSocket(void* self, curlsocktype /*purpose*/, curl_sockaddr* address) {
  Transfer& transfer = *static_cast<Transfer*>(self);
  if (transfer.request_.admits && !transfer.admits(spell(*address).data())) return CURL_SOCKET_BAD;
  const int socket = ::socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
  if (socket < 0 && errno != EAFNOSUPPORT) transfer.socket_error_ = errno;
  return socket;
}

std::size_t Transfer::deliver(void (Transfer::*take)(std::string_view), std::string_view bytes) {
  try {
    (this->*take)(bytes);
    return bytes.size();
  } catch (...) {
    thrown_ = std::current_exception();
    return CURL_WRITEFUNC_ERROR;
  }
}

bool Transfer::admits(std::string_view address) {
  if (!request_.admits || request_.admits(address)) return true;
  refused_ = true;
  return false;
}

void Transfer::takeHeader(std::string_view line) {
  header_bytes_ += line.size();
  if (header_bytes_ > max_header_bytes) throw tooLarge("head", max_header_bytes);
  if (body_bytes_ > 0) return;  // a trailer; the reader may be looking at the head just now

  Headers& headers = response_.headers;
  const std::string_view content = trim(line);
  if (line.starts_with("HTTP/")) {
    headers.clear();  // those of an interim response
  } else if (content.empty()) {
    long status = 0;
    curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &status);
    response_.status = static_cast<int>(status);
    if (status >= 200) noteProgress();
  } else if (content.front() != line.front() && !headers.empty()) {
    headers.back().second.append(" ").append(content);  // an indented line continues the last
  } else if (const std::size_t colon = content.find(':'); colon != std::string_view::npos) {
    headers.emplace_back(content.substr(0, colon), trim(content.substr(colon + 1)));
  }
}

void Transfer::takeBody(std::string_view bytes) {
  body_bytes_ += bytes.size();
  if (body_bytes_ > request_.max_bytes) throw tooLarge("body", request_.max_bytes);
  if (hang_up_ || bytes.empty()) return;

  if (reader_ && response_.status / 100 == 2) {
    unread_.append(bytes);
    on_news_();
  } else {
    response_.body.append(bytes);
    noteProgress();
  }
}

TransferError Transfer::tooLarge(std::string_view part, std::size_t limit) const {
  return {fmt::format("the response from {} is too large: its {} is over {}", url_.server(), part,
                      formatSize(limit)),
          false, true};
}

TransferError Transfer::givenUp() const {
  if (Clock::now() < deadline()) {
    return {fmt::format("the request to {} was dropped: the process is exiting", url_.server()),
            true, sent_};
  }
  return {fmt::format("timed out: {} {} for {}", url_.server(),
                      sent_ ? "sent nothing of use" : "could not be reached",
                      formatDuration(request_.patience)),
          true, sent_};
}

TransferError Transfer::failed() const {
  if (refused_ && (code_ == CURLE_COULDNT_CONNECT || code_ == CURLE_ABORTED_BY_CALLBACK)) {
    return {fmt::format("{} is at an address that is not public; use a site on the internet",
                        url_.server()),
            false, sent_};
  }
  Failure failure{.code = *code_, .detail = detail_.data(), .sent = sent_};
  if (code_ == CURLE_ABORTED_BY_CALLBACK || code_ == CURLE_GOT_NOTHING) {
    failure.detail = "it closed the connection without an answer";
  }
  if (code_ == CURLE_COULDNT_CONNECT && socket_error_ != 0) {
    return {fmt::format("cannot reach {}: {}", url_.server(), describeShortage(socket_error_)),
            true, sent_};
  }
  curl_easy_getinfo(handle(), CURLINFO_HTTP_CONNECTCODE, &failure.proxy_status);
  return explain(failure, url_.server());
}

}  // namespace mortise::net
