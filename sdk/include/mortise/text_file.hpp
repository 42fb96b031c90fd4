// Reading the files that people edit.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace mortise {

/// The message names the file and the cause.
class FileError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Reads a file as editors save it, and gives UTF-8 with LF line ends and no byte order mark.
/// UTF-16 is converted; other bytes are left as they are. Gives nothing if the file has more than
/// `max_bytes`, and throws FileError if it cannot be read.
std::optional<std::string> readTextUpTo(const std::filesystem::path& path, std::size_t max_bytes);

/// The same, with every byte as it is.
std::optional<std::string> readBytesUpTo(const std::filesystem::path& path, std::size_t max_bytes);

/// The same, handed to `take` a block at a time. Gives false if the file has more than `max_bytes`.
bool readBlocksUpTo(const std::filesystem::path& path, std::size_t max_bytes,
                    const std::function<void(std::string_view)>& take);

}  // namespace mortise
