#include "serve/http/encoding.hpp"

#include <boost/uuid/name_generator_sha1.hpp>
#include <fmt/format.h>

#include <mortise/text.hpp>

#include "base/percent.hpp"
#include "base/random.hpp"

namespace mortise::serve {

std::string digest(std::string_view text) {
  const boost::uuids::name_generator_sha1 hash(boost::uuids::ns::url());
  const boost::uuids::uuid bytes = hash(text.data(), text.size());
  return fmt::format("{:02x}", fmt::join(bytes.begin(), bytes.end(), ""));
}

std::string randomHex() {
  return digest(randomId(26));
}

std::vector<std::pair<std::string, std::string>> readPairs(std::string_view text, char separator) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const std::string_view pair : split(text, separator)) {
    if (trim(pair).empty()) continue;
    const std::size_t equals = pair.find('=');
    const std::string_view value = equals == std::string_view::npos ? "" : pair.substr(equals + 1);
    pairs.emplace_back(percentDecoded(trim(pair.substr(0, equals))), percentDecoded(trim(value)));
  }
  return pairs;
}

std::string sentEvent(std::string_view name, std::string_view data) {
  if (name.empty()) return fmt::format("data: {}\n\n", data);
  return fmt::format("event: {}\ndata: {}\n\n", name, data);
}

}  // namespace mortise::serve
