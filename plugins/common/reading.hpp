#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include <mortise/context.hpp>
#include <mortise/result.hpp>

#include "base/concurrency/lru_cache.hpp"
#include "formats/reader.hpp"

namespace mortise::common {

/// For one call of a tool. It gives up when the call is cancelled.
inline formats::Reader readerFor(const std::filesystem::path& host_folder, const Context& context) {
  return {host_folder, [&context] {
            if (context.cancelled()) throw ToolError("the call was cancelled.");
          }};
}

/// Reads files for an instance's calls, and keeps the last few documents, since a model asks for a
/// long one part by part. Any number of threads may use it.
class TextCache {
 public:
  explicit TextCache(std::filesystem::path host_folder) : host_folder_(std::move(host_folder)) {}

  /// As Reader::text.
  formats::Text text(formats::Input input, const Context& context) const;

 private:
  struct Kept {
    std::mutex mutex;
    std::optional<formats::Text> text;
  };

  std::filesystem::path host_folder_;
  mutable LruCache<std::string, Kept> kept_{4};
};

/// At most `max_bytes` of a file's text, from a line and a column on, and then where the next part
/// starts. Throws a ToolError if the text has no such place.
std::string partOfText(std::string_view text, std::int64_t line, std::int64_t column,
                       std::size_t max_bytes);

}  // namespace mortise::common
