#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include <iconv.h>

#include <mortise/text.hpp>
#include <mortise/text_file.hpp>

namespace mortise {
namespace {

std::optional<std::string> fromUtf16(std::string bytes) {
  const std::unique_ptr<void, decltype(&iconv_close)> converter(iconv_open("UTF-8", "UTF-16"),
                                                                iconv_close);
  std::string text(bytes.size() * 2, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(converter.get(), &in, &in_left, &out, &out_left);
  if (in_left != 0) return std::nullopt;
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

/// Stops once it has more than `max_bytes`, since a device or a pipe may never end.
bool readBlocksUpTo(const std::filesystem::path& path, std::size_t max_bytes,
                    const std::function<void(std::string_view)>& take) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  std::array<char, 16'384> block;
  for (std::size_t total = 0; file && (!std::ferror(file.get()) || errno == EINTR);) {
    std::clearerr(file.get());
    const std::size_t size = std::fread(block.data(), 1, block.size(), file.get());
    total += size;
    if (total > max_bytes) return false;
    take({block.data(), size});
    if (std::feof(file.get())) return true;
  }
  const std::string cause = std::generic_category().message(errno);
  throw FileError("cannot read " + path.string() + ": " + cause);
}

std::optional<std::string> readBytesUpTo(const std::filesystem::path& path, std::size_t max_bytes) {
  std::string bytes;
  if (readBlocksUpTo(path, max_bytes, [&](std::string_view block) { bytes += block; }))
    return bytes;
  return std::nullopt;
}

std::optional<std::string> readTextUpTo(const std::filesystem::path& path, std::size_t max_bytes) {
  std::optional<std::string> bytes = readBytesUpTo(path, max_bytes);
  if (!bytes) return std::nullopt;
  std::string text = std::move(*bytes);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    auto converted = fromUtf16(std::move(text));
    if (!converted) throw FileError(path.string() + " is broken UTF-16; save it as UTF-8");
    text = std::move(*converted);
  }
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return replaceAll(replaceAll(text, "\r\n", "\n"), "\r", "\n");
}

}  // namespace mortise
