#include "types/pattern.hpp"

#include <array>
#include <new>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "types/pattern_dialect.hpp"

namespace mortise::types {
namespace {

constexpr std::size_t base_search_steps = 1'000'000;
constexpr std::size_t search_steps_per_byte = 16;
constexpr std::uint32_t max_backtracking_kibibytes = 64 * 1024;

template <auto Free>
struct FreeWith {
  void operator()(auto* pointer) const { Free(pointer); }
};

template <typename Object, auto Free>
using Owned = std::unique_ptr<Object, FreeWith<Free>>;

template <typename Object>
Object* allocated(Object* pointer) {
  if (!pointer) throw std::bad_alloc();
  return pointer;
}

PCRE2_SPTR codeUnits(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

/// PCRE2's own match limit starts again at each place in the text and does not count scanning, so
/// it lets quadratic searches through. This is called before each item of the pattern, and counts
/// the distance moved as well.
struct StepMeter {
  std::size_t limit = 0;
  std::size_t steps = 0;
  std::size_t position = 0;

  static int count(pcre2_callout_block* block, void* self) {
    auto& meter = *static_cast<StepMeter*>(self);
    const std::size_t now = block->current_position;
    meter.steps += 1 + (now > meter.position ? now - meter.position : 0);
    meter.position = now;
    return meter.steps > meter.limit ? PCRE2_ERROR_MATCHLIMIT : 0;
  }
};

std::string describePcreError(int code) {
  std::array<PCRE2_UCHAR, 200> words{};
  pcre2_get_error_message(code, words.data(), words.size());
  return reinterpret_cast<const char*>(words.data());
}

}  // namespace

struct Pattern::Compiled {
  Owned<pcre2_code, pcre2_code_free> code;
};

Pattern::Pattern(std::string source)
    : source_(std::move(source)), compiled_(std::make_unique<Compiled>()) {
  const Owned<pcre2_compile_context, pcre2_compile_context_free> context(
      allocated(pcre2_compile_context_create(nullptr)));
  pcre2_set_compile_extra_options(context.get(),
                                  PCRE2_EXTRA_ALT_BSUX | PCRE2_EXTRA_ALLOW_SURROGATE_ESCAPES);
  constexpr std::uint32_t options = PCRE2_UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_ALLOW_EMPTY_CLASS |
                                    PCRE2_MATCH_UNSET_BACKREF | PCRE2_NEVER_BACKSLASH_C |
                                    PCRE2_AUTO_CALLOUT;

  const std::string translated = toPcreDialect(source_);
  int error = 0;
  PCRE2_SIZE offset = 0;
  compiled_->code.reset(pcre2_compile(codeUnits(translated), translated.size(), options, &error,
                                      &offset, context.get()));
  if (!compiled_->code) {
    throw Error(ErrorKind::usage, "the pattern `{}` is not valid: {}", shorten(source_, 80),
                describePcreError(error));
  }
}

Pattern::~Pattern() = default;

Pattern::Search Pattern::search(std::string_view text) const {
  const Owned<pcre2_match_data, pcre2_match_data_free> data(
      allocated(pcre2_match_data_create(1, nullptr)));
  const Owned<pcre2_match_context, pcre2_match_context_free> context(
      allocated(pcre2_match_context_create(nullptr)));
  StepMeter meter{.limit = base_search_steps + search_steps_per_byte * text.size()};
  pcre2_set_callout(context.get(), StepMeter::count, &meter);
  pcre2_set_heap_limit(context.get(), max_backtracking_kibibytes);

  const int result = pcre2_match(compiled_->code.get(), codeUnits(text), text.size(), 0, 0,
                                 data.get(), context.get());
  return {.found = result >= 0,
          .gave_up = result < 0 && result != PCRE2_ERROR_NOMATCH,
          .steps = meter.steps};
}

std::string escapeForPattern(std::string_view text) {
  constexpr std::string_view special = "^$\\.*+?()[]{}|/";
  std::string escaped;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

}  // namespace mortise::types
