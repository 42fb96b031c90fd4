// The lifetime of libcurl and of its handles. Private to this layer.
#pragma once

#include <memory>

#include <curl/curl.h>

namespace mortise::net {

template <auto release>
struct ReleaseWith {
  void operator()(auto* resource) const { release(resource); }
};

template <typename Resource, auto release>
using Owned = std::unique_ptr<Resource, ReleaseWith<release>>;

void recycleHandle(CURL* handle);

using EasyHandle = Owned<CURL, recycleHandle>;
using HeaderList = Owned<curl_slist, curl_slist_free_all>;

/// A handle with no options set, perhaps one that was used before. Starts libcurl if need be.
EasyHandle takeHandle();

bool isExiting();

/// Held around calls that may reach the TLS library, which frees its state when the process exits,
/// whatever other threads are doing. The exit waits for live guards. A guard made after the exit
/// has begun is false, and its holder must not call libcurl.
class ExitGuard {
 public:
  ExitGuard();
  ~ExitGuard();
  ExitGuard(const ExitGuard&) = delete;
  ExitGuard& operator=(const ExitGuard&) = delete;

  explicit operator bool() const { return in_time_; }

 private:
  bool in_time_;
};

}  // namespace mortise::net
