#include "net/transport/curl.hpp"

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <new>
#include <thread>
#include <vector>

#include "base/units.hpp"
#include "net/http.hpp"

namespace mortise::net {
namespace {

std::atomic<bool> process_exiting = false;
std::atomic<int> exit_guards = 0;

void awaitExitGuards() {
  process_exiting = true;
  // The wait is bounded because a guard may be held by a thread that is stuck in the resolver.
  const auto deadline = Clock::now() + std::chrono::seconds(2);
  while (exit_guards > 0 && Clock::now() < deadline) std::this_thread::sleep_for(Duration(1));
}

/// glibc's calloc takes nothing from the thread's cache of small blocks, though free adds to it. So
/// libcurl's would fill that cache on every run's thread, and take the slow path each time.
void* allocateZeroed(std::size_t count, std::size_t size) {
  if (count > kibibyte || size > kibibyte || count * size > kibibyte)
    return std::calloc(count, size);
  void* const block = std::malloc(count * size);
  if (block) ::explicit_bzero(block, count * size);  // a compiler would make a calloc of a memset
  return block;
}

/// Starts libcurl, which is never stopped, and keeps the handles that are not in use.
class Library {
 public:
  static Library& instance() {
    static Library& library = *new Library;  // never destroyed: transfers may outlive main
    return library;
  }

  CURL* take() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return curl_easy_init();
    CURL* const handle = idle_.back();
    idle_.pop_back();
    return handle;
  }

  bool keep(CURL* handle) {
    const std::scoped_lock lock(mutex_);
    if (idle_.size() == most_idle) return false;
    idle_.push_back(handle);
    return true;
  }

 private:
  static constexpr std::size_t most_idle = 1024;

  Library() {
    if (curl_global_init_mem(CURL_GLOBAL_DEFAULT, std::malloc, std::free, std::realloc, ::strdup,
                             allocateZeroed) != CURLE_OK) {
      throw TransferError("libcurl could not start", false);
    }
    std::atexit(awaitExitGuards);  // registered after the TLS library's own, so it runs before
    idle_.reserve(most_idle);
  }

  std::mutex mutex_;
  std::vector<CURL*> idle_;  // guarded by mutex_
};

}  // namespace

EasyHandle takeHandle() {
  EasyHandle handle(Library::instance().take());
  if (!handle) throw std::bad_alloc();
  return handle;
}

void recycleHandle(CURL* handle) {
  const ExitGuard guard;
  if (!guard) return;
  curl_easy_reset(handle);
  if (!Library::instance().keep(handle)) curl_easy_cleanup(handle);
}

bool isExiting() {
  return process_exiting;
}

ExitGuard::ExitGuard() {
  ++exit_guards;
  in_time_ = !process_exiting;  // read after counting, so that one side always sees the other
}

ExitGuard::~ExitGuard() {
  --exit_guards;
}

}  // namespace mortise::net
