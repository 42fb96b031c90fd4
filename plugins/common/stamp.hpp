// Telling whether a file has changed, without reading it.
#pragma once

#include <chrono>
#include <string>
#include <thread>

#include <fmt/format.h>
#include <sys/stat.h>

namespace mortise::common {

inline std::chrono::nanoseconds sinceEpoch(const timespec& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

/// It is stored in indexes.
inline std::string stampOf(const struct stat& facts) {
  return fmt::format("{} {} {} {}", facts.st_size, facts.st_ino, sinceEpoch(facts.st_mtim).count(),
                     sinceEpoch(facts.st_ctim).count());
}

/// A file's times move in ticks. Once its tick is over, any further change alters its stamp.
inline void awaitNextTick(const struct stat& facts) {
  constexpr std::chrono::nanoseconds tick = std::chrono::milliseconds(15);
  const auto age = std::chrono::system_clock::now().time_since_epoch() - sinceEpoch(facts.st_ctim);
  if (abs(age) < tick) std::this_thread::sleep_for(tick - age);
}

}  // namespace mortise::common
