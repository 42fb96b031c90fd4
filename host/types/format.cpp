#include "types/format.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <optional>
#include <string>

#include <arpa/inet.h>
#include <idn2.h>

#include <mortise/text.hpp>

#include "base/numerals.hpp"
#include "base/words.hpp"

namespace mortise::types {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr std::string_view hex_digits = "0123456789abcdefABCDEF";

bool isAllAmong(std::string_view text, std::string_view set) {
  return text.find_first_not_of(set) == nowhere;
}
bool isAsciiLetter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Whether `text` has only ASCII letters, digits and the given `marks`.
bool isWordOf(std::string_view text, std::string_view marks) {
  return std::ranges::all_of(text, [&](char c) {
    return isAsciiLetter(c) || (c >= '0' && c <= '9') || isAmong(c, marks);
  });
}

/// In `mask`, 9 stands for a decimal digit and f for a hexadecimal one.
bool hasMask(std::string_view text, std::string_view mask) {
  return std::ranges::equal(text, mask, [](char c, char wanted) {
    if (wanted == '9') return isAmong(c, decimal_digits);
    return wanted == 'f' ? isAmong(c, hex_digits) : c == wanted;
  });
}

/// Removes from `text`, and returns, all from the first of `marks` on.
std::string_view takeFrom(std::string_view& text, std::string_view marks) {
  const std::string_view tail = text.substr(std::min(text.find_first_of(marks), text.size()));
  text.remove_suffix(tail.size());
  return tail;
}

bool isDotted(std::string_view text, bool (*is_part)(std::string_view)) {
  for (auto dot = text.find('.'); dot != nowhere; dot = text.find('.')) {
    if (!is_part(text.substr(0, dot))) return false;
    text.remove_prefix(dot + 1);
  }
  return is_part(text);
}

// Dates, times and durations: RFC 3339.

int twoDigits(std::string_view text, std::size_t at) {
  return (text[at] - '0') * 10 + (text[at + 1] - '0');
}

bool isDate(std::string_view text) {
  if (!hasMask(text, "9999-99-99")) return false;
  const std::chrono::year year(twoDigits(text, 0) * 100 + twoDigits(text, 2));
  return (year / twoDigits(text, 5) / twoDigits(text, 8)).ok();
}

/// HH:MM, in minutes.
std::optional<int> clockMinutes(std::string_view text) {
  if (!hasMask(text, "99:99") || twoDigits(text, 0) > 23 || twoDigits(text, 3) > 59) {
    return std::nullopt;
  }
  return twoDigits(text, 0) * 60 + twoDigits(text, 3);
}

std::optional<int> offsetMinutes(std::string_view text) {
  if (text == "Z" || text == "z") return 0;
  if (!text.starts_with('+') && !text.starts_with('-')) return std::nullopt;
  const auto minutes = clockMinutes(text.substr(1));
  return minutes && text[0] == '-' ? -*minutes : minutes;
}

bool isTime(std::string_view text) {
  const auto offset = offsetMinutes(takeFrom(text, "Zz+-"));
  const std::string_view fraction = takeFrom(text, ".");
  if (!fraction.empty() && (fraction == "." || !isAllAmong(fraction.substr(1), decimal_digits))) {
    return false;
  }
  const auto minutes = clockMinutes(text.substr(0, 5));
  if (!offset || !minutes || !hasMask(text, "99:99:99")) return false;

  constexpr int day = 24 * 60;
  // A leap second can only follow 23:59 in UTC.
  const bool may_leap = (*minutes - *offset + day) % day == day - 1;
  return twoDigits(text, 6) <= (may_leap ? 60 : 59);
}

bool isDateTime(std::string_view text) {
  return text.size() > 11 && isDate(text.substr(0, 10)) && isAmong(text[10], "Tt") &&
         isTime(text.substr(11));
}

/// Whether `text` is numbers with `units`, in their order and with none skipped in between.
bool hasUnits(std::string_view text, std::string_view units) {
  std::string used;
  while (!text.empty() && used.size() < units.size()) {
    const std::size_t unit = text.find_first_not_of(decimal_digits);
    if (unit == 0 || unit == nowhere) return false;
    used += text[unit];
    text.remove_prefix(unit + 1);
  }
  return text.empty() && !used.empty() && units.find(used) != nowhere;
}

bool isDuration(std::string_view text) {
  if (!text.starts_with('P')) return false;
  text.remove_prefix(1);
  const std::string_view time = takeFrom(text, "T");
  if (time.empty()) return hasUnits(text, "YMD") || hasUnits(text, "W");
  return (text.empty() || hasUnits(text, "YMD")) && hasUnits(time.substr(1), "HMS");
}

// Addresses.

bool isIpAddress(int family, std::string_view text) {
  std::array<char, INET6_ADDRSTRLEN> terminated{};
  if (text.size() >= terminated.size() || isAmong('\0', text)) return false;
  std::ranges::copy(text, terminated.begin());
  in6_addr address{};
  return inet_pton(family, terminated.data(), &address) == 1;
}

bool isIpv4(std::string_view text) {
  return isIpAddress(AF_INET, text);
}
bool isIpv6(std::string_view text) {
  return isIpAddress(AF_INET6, text);
}

/// RFC 1123; one that starts with xn-- must also spell a name that IDNA2008 allows.
bool isHostLabel(std::string_view label) {
  if (label.empty() || label.size() > 63 || !isWordOf(label, "-")) return false;
  if (label.starts_with('-') || label.ends_with('-')) return false;
  if (!equalsIgnoringCase(label.substr(0, 4), "xn--")) return true;
  const std::string lower = toLower(label);
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(lower.c_str());
  return idn2_register_u8(nullptr, bytes, nullptr, 0) == IDN2_OK;
}

bool isHostname(std::string_view text) {
  return text.size() <= 253 && isDotted(text, isHostLabel);
}

std::optional<std::string_view> between(char open, std::string_view text, char close) {
  if (text.size() < 2 || text.front() != open || text.back() != close) return std::nullopt;
  return text.substr(1, text.size() - 2);
}

bool isMailAtom(std::string_view text) {
  return !text.empty() && isWordOf(text, "!#$%&'*+-/=?^_`{|}~");
}

bool isMailbox(std::string_view text) {
  const auto quoted = between('"', text, '"');
  if (!quoted) return isDotted(text, isMailAtom);
  bool escaped = false;
  for (const char c : *quoted) {
    if (c < ' ' || c > '~' || (c == '"' && !escaped)) return false;
    escaped = c == '\\' && !escaped;
  }
  return !escaped;
}

/// RFC 5321.
bool isEmail(std::string_view text) {
  const std::size_t at = text.rfind('@');
  if (at == nowhere || !isMailbox(text.substr(0, at))) return false;
  const std::string_view domain = text.substr(at + 1);
  const auto address = between('[', domain, ']');
  if (!address) return isHostname(domain);
  return equalsIgnoringCase(address->substr(0, 5), "IPv6:") ? isIpv6(address->substr(5))
                                                            : isIpv4(*address);
}

// URIs: RFC 3986.

bool isUriText(std::string_view text, std::string_view delimiters) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool sound = text[at] == '%' ? hasMask(text.substr(at, 3), "%ff")
                                       : isWordOf(text.substr(at, 1), "-._~!$&'()*+,;=") ||
                                             isAmong(text[at], delimiters);
    if (!sound) return false;
  }
  return true;
}

bool isUriHost(std::string_view host) {
  auto address = between('[', host, ']');
  if (!address) return isUriText(host, "");
  if (!address->starts_with('v') && !address->starts_with('V')) return isIpv6(*address);
  // IPvFuture: "v", a version in hexadecimal, a dot and the address.
  const std::string_view future = takeFrom(*address, ".");
  return address->size() > 1 && isAllAmong(address->substr(1), hex_digits) && future.size() > 1 &&
         !isAmong('%', future) && isUriText(future, ":");
}

bool isUriAuthority(std::string_view text) {
  if (const std::size_t at = text.find('@'); at != nowhere) {
    if (!isUriText(text.substr(0, at), ":")) return false;
    text.remove_prefix(at + 1);
  }
  const std::size_t colon = text.find_last_not_of(decimal_digits);
  return isUriHost(colon != nowhere && text[colon] == ':' ? text.substr(0, colon) : text);
}

bool isAfterScheme(std::string_view text) {
  const std::string_view fragment = takeFrom(text, "#");
  if (!fragment.empty() && !isUriText(fragment.substr(1), ":@/?")) return false;
  if (!text.starts_with("//")) return isUriText(text, ":@/?");
  text.remove_prefix(2);
  const std::string_view path_and_query = takeFrom(text, "/?");
  return isUriAuthority(text) && isUriText(path_and_query, ":@/?");
}

bool isUri(std::string_view text) {
  const std::string_view rest = takeFrom(text, ":");
  return !text.empty() && isAsciiLetter(text[0]) && isWordOf(text, "+-.") && !rest.empty() &&
         isAfterScheme(rest.substr(1));
}

bool isUriReference(std::string_view text) {
  const std::size_t mark = text.find_first_of(":/?#");
  return mark != nowhere && text[mark] == ':' ? isUri(text) : isAfterScheme(text);
}

bool isUuid(std::string_view text) {
  return hasMask(text, "ffffffff-ffff-ffff-ffff-ffffffffffff");
}

constexpr auto known_formats = std::to_array<Format>({
    {"date", "YYYY-MM-DD", isDate},
    {"time", "HH:MM:SSZ or HH:MM:SS+HH:MM", isTime},
    {"date-time", "YYYY-MM-DDTHH:MM:SSZ or YYYY-MM-DDTHH:MM:SS+HH:MM", isDateTime},
    {"duration", "ISO 8601, as in P3D or PT1H30M", isDuration},
    {"email", "name@example.com", isEmail},
    {"hostname", "www.example.com", isHostname},
    {"ipv4", "192.0.2.1", isIpv4},
    {"ipv6", "2001:db8::1", isIpv6},
    {"uri", "scheme://host/path, percent-encoded", isUri},
    {"uri-reference", "a URI or a relative path, percent-encoded", isUriReference},
    {"uuid", "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx", isUuid},
});

}  // namespace

std::span<const Format> formats() {
  return known_formats;
}

const Format* findFormat(std::string_view name) {
  const auto* found = std::ranges::find(known_formats, name, &Format::name);
  return found == known_formats.end() ? nullptr : found;
}

}  // namespace mortise::types
