#include "formats/encoding.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <optional>

#include <iconv.h>
#include <uchardet.h>

#include <mortise/text.hpp>

namespace mortise::formats {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t sample_bytes = 8192;
constexpr std::string_view charset_letters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";

/// Gives nothing if iconv does not know the encoding.
std::optional<std::string> convert(std::string_view bytes, const std::string& encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) return std::nullopt;
  const std::unique_ptr<void, decltype(&iconv_close)> converter(opened, iconv_close);

  const std::size_t unit = encoding.starts_with("utf-16") ? 2 : 1;
  std::string text;
  std::array<char, sample_bytes> block;
  while (!bytes.empty()) {
    char* in = const_cast<char*>(bytes.data());  // iconv only reads it
    char* out = block.data();
    std::size_t in_left = bytes.size();
    std::size_t out_left = block.size();
    iconv(opened, &in, &in_left, &out, &out_left);
    const bool broken = in_left != 0 && errno != E2BIG;
    text.append(block.data(), out);
    if (broken) text += replacement_character;
    bytes.remove_prefix(std::min(bytes.size(), bytes.size() - in_left + (broken ? unit : 0)));
  }
  return text;
}

/// UTF-16 or UTF-32, by its byte order mark. Else empty.
std::string wideEncoding(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) return "utf-32";
  if (bytes.starts_with("\xFF\xFE")) return "utf-16le";
  return bytes.starts_with("\xFE\xFF") ? "utf-16be" : "";
}

/// Whether some characters outside ASCII are sound UTF-8, and far more than are broken.
bool isPlainlyUtf8(std::string_view bytes) {
  std::size_t sound = 0;
  std::size_t broken = 0;
  while (!bytes.empty()) {
    const Character character = firstCharacter(bytes);
    if (!character.valid) ++broken;
    if (character.valid && character.size > 1) ++sound;
    bytes.remove_prefix(character.size);
  }
  return sound > 3 * broken;
}

/// Empty if uchardet cannot tell.
std::string detectedCharset(std::string_view bytes) {
  const auto* first_high = std::ranges::find_if(bytes, [](char c) { return (c & 0x80) != 0; });
  const auto start = static_cast<std::size_t>(first_high - bytes.begin());
  const std::string_view sample =
      bytes.substr(start - std::min(start, sample_bytes), 8 * sample_bytes);
  const std::unique_ptr<uchardet, decltype(&uchardet_delete)> detector(uchardet_new(),
                                                                       uchardet_delete);
  uchardet_handle_data(detector.get(), sample.data(), sample.size());
  uchardet_data_end(detector.get());
  const std::string charset = toLower(uchardet_get_charset(detector.get()));
  // It names these for Western text that has few accents, and hardly anybody saves a file in one.
  constexpr std::array unlikely{"ibm852",      "iso-8859-3",  "iso-8859-4",        "iso-8859-10",
                                "iso-8859-13", "iso-8859-16", "mac-centraleurope", "viscii",
                                "windows-1258"};
  return std::ranges::count(unlikely, charset) > 0 ? "windows-1252" : charset;
}

/// iconv's name for what browsers take a label to mean. Empty if the label tells us nothing.
std::string encodingFor(std::string_view charset) {
  std::string label = toLower(trim(charset));
  if (label.find_first_not_of(charset_letters) != std::string::npos) return {};
  if ((label.starts_with("utf") && label != "utf-7") || label.ends_with("ascii")) return {};
  if (label == "iso-8859-1" || label == "latin1") return "windows-1252";
  if (label == "gb2312" || label == "gbk") return "gb18030";
  if (label == "shift_jis" || label == "x-sjis") return "cp932";
  if (label == "euc-kr" || label == "uhc" || label == "ks_c_5601-1987") return "cp949";
  return label;
}

std::string decode(std::string_view bytes, std::string_view charset) {
  std::string encoding = wideEncoding(bytes);
  if (encoding.empty()) {
    if (bytes.starts_with(byte_order_mark) || isPlainlyUtf8(bytes)) return std::string(bytes);
    encoding = encodingFor(charset);
  }
  if (auto text = encoding.empty() ? std::nullopt : convert(bytes, encoding)) return *text;
  if (isUtf8(bytes)) return std::string(bytes);
  encoding = encodingFor(detectedCharset(bytes));
  if (auto text = encoding.empty() ? std::nullopt : convert(bytes, encoding)) return *text;
  throw EncodingError("its encoding cannot be told; save it as UTF-8");
}

}  // namespace

std::string toUtf8(std::string_view bytes, std::string_view charset) {
  std::string text = decode(bytes, charset);
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return isUtf8(text) ? text : mendUtf8(text);
}

std::string toPlainText(std::string bytes, std::string_view charset) {
  // Some exports pad their text with NULs, but binary data has other control characters too.
  const std::string_view sample = std::string_view(bytes).substr(0, sample_bytes);
  if (isBinary(bytes) && sample.find_first_of("\1\2\3\4\5\6\b\x1A\xFF") != std::string::npos) {
    throw Unreadable("it is not text");
  }
  // Some encodings use only the bytes of ASCII, so a declared one is never passed over.
  const bool plain = charset.empty() && !bytes.starts_with(byte_order_mark) &&
                     bytes.find('\0') == std::string::npos && isUtf8(bytes);
  if (!plain) bytes = toUtf8(bytes, charset);
  for (const auto& [odd, usual] : {std::pair{"\r\n", "\n"}, {"\u00A0", " "}}) {
    if (bytes.find(odd) != std::string::npos) bytes = replaceAll(bytes, odd, usual);
  }
  std::ranges::replace(bytes, '\0', ' ');
  std::ranges::replace(bytes, '\r', '\n');
  return bytes;
}

bool isLegacyCharset(std::string_view charset) {
  const std::string encoding = encodingFor(charset);
  return !encoding.empty() && convert("", encoding);
}

bool isBinary(std::string_view bytes) {
  const std::string_view sample = bytes.substr(0, sample_bytes);
  return sample.find('\0') != std::string_view::npos && wideEncoding(sample).empty();
}

std::string_view charsetOf(std::string_view content_type) {
  constexpr std::string_view key = "charset=";
  const std::size_t at = toLower(content_type).find(key);
  if (at == std::string::npos) return {};
  std::string_view value = content_type.substr(at + key.size());
  if (value.starts_with('"') || value.starts_with('\'')) value.remove_prefix(1);
  return value.substr(0, value.find_first_not_of(charset_letters));
}

}  // namespace mortise::formats
