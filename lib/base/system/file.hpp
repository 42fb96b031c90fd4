#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace mortise {

/// Reads a file as editors save it, and gives UTF-8 with LF line ends and no byte order mark.
/// UTF-16 is converted; other bytes are left as they are, for the parser to place. Throws an Error
/// of kind `usage` that names the file if it cannot be read or has more than `max_bytes`.
std::string readTextFile(const std::filesystem::path& path, std::size_t max_bytes);

/// The bytes as they are. Throws likewise.
std::string readFile(const std::filesystem::path& path, std::size_t max_bytes);

/// The same, handed to `take` a block at a time.
void readInBlocks(const std::filesystem::path& path, std::size_t max_bytes,
                  const std::function<void(std::string_view)>& take);

/// Gives `path` these bytes, in one step, so that a reader or a crash finds the old or the new.
/// `permissions` hold from the start. Throws an Error of kind `usage` that names the file.
void replaceFile(const std::filesystem::path& path, std::string_view bytes,
                 unsigned permissions = 0666);

/// Writes all of `bytes`, and returns false, with `errno` set, if it could not.
bool writeAll(int descriptor, std::string_view bytes);

/// The value of an environment variable, if it is set.
std::optional<std::string> environmentVariable(const std::string& name);

}  // namespace mortise
