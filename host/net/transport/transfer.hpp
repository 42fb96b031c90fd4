// Private to this layer.
#pragma once

#include <array>
#include <exception>
#include <functional>
#include <optional>
#include <utility>
#include <variant>

#include "net/http.hpp"
#include "net/transport/curl.hpp"
#include "net/url.hpp"

namespace mortise::net {

/// One request and its response, with no redirects. It borrows all that it is made from.
/// libcurl calls it on any thread, under the lock of its group.
class Transfer {
 public:
  Transfer(const Request& request, const Url& url, const Cancellation& cancellation,
           const Reader& reader);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  CURL* handle() const { return handle_.get(); }
  const std::stop_token& stopToken() const { return cancellation_.token; }

  /// When to hang up.
  Clock::time_point deadline() const;

  /// `notify` is called when bytes have come for the reader, and when the transfer is complete.
  void onNews(std::function<void()> notify) { on_news_ = std::move(notify); }

  bool hasUnread() const { return !unread_.empty() && !cancellation_.token.stop_requested(); }
  bool hasNews() const { return hasUnread() || Clock::now() >= deadline(); }

  /// What the reader said, or threw.
  using Reading = std::variant<Flow, std::exception_ptr>;

  // Feeding the reader takes these three. Only `read` is called without the group's lock.
  std::string takeUnread() { return std::exchange(unread_, {}); }
  Reading read(std::string_view bytes) const;
  void heed(const Reading& reading);

  /// libcurl has ended the transfer. Without this call, it was given up.
  void complete(CURLcode code) {
    code_ = code;
    on_news_();
  }

  /// Throws what `send` throws.
  Response takeResponse();

 private:
  static std::size_t onHeader(char* bytes, std::size_t one, std::size_t size, void* self);
  static std::size_t onBody(char* bytes, std::size_t one, std::size_t size, void* self);
  static int onProgress(void* self, curl_off_t to_download, curl_off_t downloaded,
                        curl_off_t to_upload, curl_off_t uploaded);
  static int onConnected(void* self, char* remote_address, char* local_address, int remote_port,
                         int local_port);
  static curl_socket_t onOpenSocket(void* self, curlsocktype purpose, curl_sockaddr* address);

  /// Keeps an exception from passing through libcurl, for takeResponse to throw.
  std::size_t deliver(void (Transfer::*take)(std::string_view), std::string_view bytes);

  bool admits(std::string_view address);
  void takeHeader(std::string_view line);
  void takeBody(std::string_view bytes);
  void noteProgress() { last_progress_ = Clock::now(); }
  TransferError tooLarge(std::string_view part, std::size_t limit) const;
  TransferError givenUp() const;
  TransferError failed() const;

  const Request& request_;
  const Url& url_;
  const Cancellation& cancellation_;
  const Reader& reader_;
  std::function<void()> on_news_;

  Response response_;
  std::string unread_;  ///< for the reader; Request::max_bytes bounds it
  Clock::time_point last_progress_ = Clock::now();
  std::optional<Clock::time_point> hang_up_;  ///< set once the reader has had enough
  curl_off_t uploaded_ = 0;
  std::size_t header_bytes_ = 0;
  std::size_t body_bytes_ = 0;
  bool sent_ = false;
  bool refused_ = false;  ///< Request::admits did not pass one of the addresses

  std::optional<CURLcode> code_;
  std::exception_ptr thrown_;
  int socket_error_ = 0;
  std::array<char, CURL_ERROR_SIZE> detail_{};

  HeaderList header_list_;
  EasyHandle handle_ = takeHandle();  // last, so that it lets go of the others before they end
};

}  // namespace mortise::net
