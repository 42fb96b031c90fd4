#include <algorithm>
#include <array>
#include <cctype>

#include <mortise/text.hpp>

#include "types/validate/repair.hpp"

namespace mortise::types {
namespace {

constexpr std::string_view json_space = " \t\r\n";

/// Rewrites nearly-JSON as JSON. It only respells what is there: it never closes a string or a
/// bracket, and what it does not know it leaves for the parser to refuse.
class JsonNormaliser {
 public:
  explicit JsonNormaliser(std::string_view text) : rest_(trim(text)) {}

  std::string normalise() {
    dropFence();
    while (!rest_.empty()) {
      if (rest_[0] == '"' || rest_[0] == '\'') {
        copyString();
      } else if (atTrailingComma()) {
        note("removed a trailing comma");
        replace(1, " ");
      } else if (!replaceConstant()) {
        copy(1);
      }
    }
    return std::move(out_);
  }

  const std::vector<std::string_view>& notes() const { return notes_; }

 private:
  void note(std::string_view words) {
    if (std::ranges::find(notes_, words) == notes_.end()) notes_.push_back(words);
  }

  void replace(std::size_t size, std::string_view with) {
    out_ += with;
    rest_.remove_prefix(std::min(size, rest_.size()));
  }

  void copy(std::size_t size) { replace(size, rest_.substr(0, size)); }

  void dropFence() {
    constexpr std::string_view fence = "```";
    if (!rest_.starts_with(fence)) return;
    std::string_view body = rest_.substr(std::min(rest_.find_first_not_of('`'), rest_.size()));
    if (body.ends_with(fence)) {
      body = body.substr(0, body.find_last_not_of('`') + 1);
    } else if (!body.ends_with('}') && !body.ends_with(']')) {
      throw JsonError("it is cut short inside a code fence", true);
    }
    const std::size_t after_language = body.find_first_of(" \t\r\n{[\"'");
    const bool has_language = after_language != std::string_view::npos &&
                              !trim(body.substr(after_language)).empty() &&
                              std::isalpha(static_cast<unsigned char>(body[0]));
    rest_ = trim(body.substr(has_language ? after_language : 0));
    note("removed a code fence");
  }

  bool atTrailingComma() const {
    if (rest_[0] != ',') return false;
    const std::size_t next = rest_.find_first_not_of(json_space, 1);
    if (next == std::string_view::npos || (rest_[next] != '}' && rest_[next] != ']')) return false;
    const std::size_t last = out_.find_last_not_of(json_space);
    return last != std::string::npos && out_[last] != '[' && out_[last] != '{' && out_[last] != ',';
  }

  bool replaceConstant() {
    using Spellings = std::pair<std::string_view, std::string_view>;
    static constexpr std::array<Spellings, 3> constants{
        {{"True", "true"}, {"False", "false"}, {"None", "null"}}};
    const auto* found = std::ranges::find_if(
        constants, [&](const Spellings& constant) { return rest_.starts_with(constant.first); });
    if (found == constants.end()) return false;
    note("read Python's True, False or None");
    replace(found->first.size(), found->second);
    return true;
  }

  void copyString() {
    const char quote = rest_[0];
    if (quote == '\'') note("read single quotes");
    replace(1, "\"");
    while (!rest_.empty() && rest_[0] != quote) copyStringCharacter(quote);
    if (!rest_.empty()) replace(1, "\"");
  }

  void copyStringCharacter(char quote) {
    const char next = rest_[0];
    if (quote == '\'' && rest_.starts_with("\\'")) {
      replace(2, "'");
    } else if (next == '"') {
      replace(1, "\\\"");
    } else if (const auto control = std::string_view("\n\r\t").find(next);
               control != std::string_view::npos) {
      note("escaped a raw line break or tab in a string");
      out_ += '\\';
      replace(1, std::string_view("nrt").substr(control, 1));
    } else {
      copy(next == '\\' ? 2 : 1);
    }
  }

  std::string_view rest_;
  std::string out_;
  std::vector<std::string_view> notes_;
};

}  // namespace

Json parseLooseJson(std::string_view text, std::vector<std::string>& repairs) {
  if (auto value = tryParseJson(text)) return std::move(*value);
  JsonNormaliser normaliser(text);
  Json value = parseJson(normaliser.normalise());
  // With no notes, the only change was `trim`, which also removes characters that JSON does not
  // count as space.
  if (normaliser.notes().empty()) repairs.emplace_back("removed control characters around it");
  repairs.insert(repairs.end(), normaliser.notes().begin(), normaliser.notes().end());
  return value;
}

}  // namespace mortise::types
