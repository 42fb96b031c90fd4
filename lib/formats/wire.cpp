#include "formats/wire.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include <boost/mp11/algorithm.hpp>

#include "base/json_codec.hpp"

namespace mortise::formats::wire {
namespace {

struct Request {
  Kind kind = Kind::unknown;
  std::size_t size = 0;
  std::string charset;
  std::string encoding;
  std::size_t pages_done = 0;
};
BOOST_DESCRIBE_STRUCT(Request, (), (kind, size, charset, encoding, pages_done))

}  // namespace

std::string requestLine(const Input& input) {
  return encodeText(Request{input.kind, input.bytes.size(), input.charset, input.encoding,
                            input.pages_done}) +
         '\n';
}

Input parseRequestLine(std::string_view line) {
  const auto request = decodeJson<Request>(parseJson(line));
  return {request.kind, std::string(request.size, '\0'), request.charset, request.encoding,
          request.pages_done};
}

// A block is one digit for its type, and then its members.
void appendBlock(std::string& out, const Block& block) {
  out += static_cast<char>('0' + block.index());
  appendEncoded(out, block);
  out += '\n';
}

std::optional<Block> parseBlock(std::string_view line) {
  constexpr std::size_t types = std::variant_size_v<Block>;
  const auto type = static_cast<std::size_t>(line.empty() ? -1 : line.front() - '0');
  const auto members = type < types ? tryParseJson(line.substr(1)) : std::nullopt;
  if (!members) return std::nullopt;
  return boost::mp11::mp_with_index<types>(type, [&](auto index) -> Block {
    return decodeJson<std::variant_alternative_t<index, Block>>(*members);
  });
}

}  // namespace mortise::formats::wire
