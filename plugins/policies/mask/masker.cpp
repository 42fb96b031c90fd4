#include "masker.hpp"

#include <array>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <mortise/result.hpp>

namespace mortise::mask {
namespace {

PCRE2_SPTR bytesOf(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.data());
}

std::string messageOf(int error) {
  std::array<char, 200> message{};
  pcre2_get_error_message(error, reinterpret_cast<PCRE2_UCHAR*>(message.data()), message.size());
  return message.data();
}

}  // namespace

struct Masker::Compiled {
  std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> code;
};

Masker::Masker(std::string_view pattern, std::string label, Measure measure)
    : label_(std::move(label)), measure_(measure) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  pcre2_code* code = pcre2_compile(bytesOf(pattern), pattern.size(),
                                   PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C, &error, &offset, nullptr);
  if (!code) throw ToolError(messageOf(error) + ", at byte " + std::to_string(offset));
  pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
  compiled_ = std::make_shared<const Compiled>(Compiled{{code, pcre2_code_free}});
}

std::string Masker::mask(const std::string& text) const {
  const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  if (!match) throw std::bad_alloc();
  std::string masked;
  std::size_t copied = 0;
  for (std::size_t from = 0; from < text.size();) {
    const int found = pcre2_match(compiled_->code.get(), bytesOf(text), text.size(), from,
                                  PCRE2_NO_UTF_CHECK | PCRE2_NOTEMPTY, match.get(), nullptr);
    if (found == PCRE2_ERROR_NOMATCH) break;
    if (found < 0) throw ToolError("a pattern gave up: " + messageOf(found));
    const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(match.get());
    const std::string_view candidate =
        std::string_view(text).substr(bounds[0], bounds[1] - bounds[0]);
    const std::size_t size = measure_ ? measure_(candidate) : candidate.size();
    if (size == 0) {
      from = bounds[0] + 1;  // a real value may begin within it
      continue;
    }
    masked.append(text, copied, bounds[0] - copied).append(label_);
    from = copied = bounds[0] + size;
  }
  return masked.append(text, copied);
}

}  // namespace mortise::mask
