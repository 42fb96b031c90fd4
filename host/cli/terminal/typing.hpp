#pragma once

#include <functional>
#include <string_view>
#include <thread>

namespace mortise::cli {

/// While it lives, each line that is typed at the terminal goes to `take`, on another thread.
class Typing {
 public:
  /// The token says when this is being destroyed.
  using Take = std::function<void(std::string_view line, const std::stop_token& stop)>;

  explicit Typing(Take take);
  ~Typing();
  Typing(const Typing&) = delete;
  Typing& operator=(const Typing&) = delete;

 private:
  std::stop_source stop_;
  std::thread reader_;
};

}  // namespace mortise::cli
