// What libFuzzer calls. MORTISE_FUZZ_TARGET names the target.
#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include "targets.hpp"

namespace {

/// Something between brackets and commas, such as a member of an object or the value of one.
struct Piece {
  std::size_t start = 0;
  std::size_t size = 0;
};

/// A piece that follows one of the `marks`, or an empty one.
Piece pickPiece(std::string_view text, std::string_view marks, std::minstd_rand& random) {
  std::vector<std::size_t> starts;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (marks.find(text[at]) != std::string_view::npos) starts.push_back(at + 1);
  }
  if (starts.empty()) return {};
  const std::size_t start = starts[random() % starts.size()];
  std::size_t end = start;
  for (int depth = 0; end < text.size(); ++end) {
    const char c = text[end];
    if (c == '{' || c == '[' || c == '(') ++depth;
    if (c == '}' || c == ']' || c == ')') --depth;
    if (depth < 0 || (depth == 0 && c == ',')) break;
  }
  return {start, end - start};
}

std::string_view asText(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace

extern "C" {

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  mortise::fuzz::MORTISE_FUZZ_TARGET(asText(data, size));
  return 0;
}

/// Most changes to bytes only break the syntax. This moves a whole value or member from one input
/// into another, and so reaches what lies behind the parser.
std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* data, std::size_t size,
                                      const std::uint8_t* other, std::size_t other_size,
                                      std::uint8_t* out, std::size_t room, unsigned seed) {
  std::minstd_rand random(seed);
  const bool adds_member = random() % 2 == 0;
  const std::string_view marks = adds_member ? "{," : ":[";
  std::string text(asText(data, size));
  const Piece place = pickPiece(text, marks, random);
  const Piece taken = pickPiece(asText(other, other_size), marks, random);
  const std::string graft(asText(other + taken.start, taken.size));
  if (adds_member && place.size > 0) {
    text.insert(place.start, graft + ",");
  } else {
    text.replace(place.start, place.size, graft);
  }
  text.resize(std::min(text.size(), room));
  std::ranges::copy(text, out);
  return text.size();
}

/// With this, libFuzzer's own changes count as one kind, so half of all changes are those above.
std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);
std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room,
                                    unsigned /*seed*/) {
  return LLVMFuzzerMutate(data, size, room);
}

}  // extern "C"
