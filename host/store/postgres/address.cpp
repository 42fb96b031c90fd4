#include "store/postgres/address.hpp"

#include <libpq-fe.h>

#include <mortise/text.hpp>

#include "base/error.hpp"

namespace mortise::store::postgres {
namespace {

Duration readLease(std::string_view text) {
  const std::optional<Duration> lease = parseDuration(text);
  if (lease && *lease >= std::chrono::seconds(1) && *lease <= std::chrono::hours(1)) return *lease;
  throw Error(ErrorKind::store, "the store's lease must be from 1s to 1h, as in ?lease=15s");
}

/// Whether the password has an unescaped "@" or "/". libpq would take what follows it for a host,
/// and so quote part of the password in an error.
bool hasRawPassword(std::string_view url) {
  const std::string_view rest = url.substr(url.find("://") + 3);
  const std::string_view before_query = rest.substr(0, rest.find('?'));
  const std::size_t at = before_query.rfind('@');
  return at != std::string_view::npos && before_query.find_first_of("@/") < at;
}

}  // namespace

Address readAddress(std::string_view location) {
  constexpr std::string_view lease_key = "lease=";
  const std::size_t query = std::min(location.find('?'), location.size());
  Address address{.url = std::string(location.substr(0, query))};
  std::vector<std::string> kept;
  for (const auto pair : split(location.substr(std::min(query + 1, location.size())), '&')) {
    if (pair.starts_with(lease_key)) {
      address.lease = readLease(pair.substr(lease_key.size()));
    } else if (!pair.empty()) {
      kept.emplace_back(pair);
    }
  }
  if (!kept.empty()) address.url += '?' + join(kept, "&");

  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> parsed(
      PQconninfoParse(address.url.c_str(), nullptr), PQconninfoFree);
  if (!parsed || hasRawPassword(address.url)) {
    throw Error(ErrorKind::store,
                "the store's URL is faulty; write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
                "with %XX for a special character, and after ? only `lease` and libpq's options");
  }
  return address;
}

}  // namespace mortise::store::postgres
