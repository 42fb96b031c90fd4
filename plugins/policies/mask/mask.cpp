#include <algorithm>
#include <vector>

#include "kinds.hpp"
#include "mask.gen.hpp"

namespace mortise::mask {
namespace {

constexpr const char* own_label = "[masked]";

class Mask {
 public:
  explicit Mask(const Config& config) {
    const auto wants = [kinds = toJson(config.kinds)](const char* kind) {
      return std::ranges::count(kinds.get_array(), Json(kind)) > 0;
    };
    for (const std::string& pattern : config.patterns) maskers_.emplace_back(pattern, own_label);
    // A part of one kind could pass for a later one, as an IBAN's digits for a card.
    if (wants("email")) maskers_.push_back(emailMasker());
    if (wants("iban")) {
      maskers_.push_back(ibanMasker());
      maskers_.push_back(cutIbanMasker());
    }
    if (wants("card")) {
      maskers_.push_back(cardMasker());
      maskers_.push_back(cutCardMasker());
    }
    if (wants("phone")) maskers_.push_back(phoneMasker());
  }

  static void check(const Config& config, Check& check) {
    for (std::size_t index = 0; index < config.patterns.size(); ++index) {
      try {
        const Masker masker(config.patterns[index], own_label);
      } catch (const ToolError& error) {
        check.faults.push_back(
            {std::string("is no regular expression: ") + error.what(), {"patterns", index}});
      }
    }
    if (config.kinds.empty() && config.patterns.empty()) {
      check.faults.push_back(
          {"is empty, so nothing would be masked; list some, or give `patterns`", {"kinds"}});
    }
  }

  policy::Verdict review(const policy::Subject& subject) const {
    const Json value = masked(subject.value);
    return value == subject.value ? policy::Verdict::pass() : policy::Verdict::replace(value);
  }

 private:
  std::string maskedText(std::string text) const {
    for (const Masker& masker : maskers_) text = masker.mask(text);
    return text;
  }

  /// A text that is JSON is masked as a value, since its escapes could hide what is in it.
  std::string maskedString(std::string_view text) const {
    const std::optional<Json> json = tryParseJson(text);
    if (!json || !json->is_structured()) return maskedText(mendUtf8(text));
    const Json value = masked(*json);
    return value == *json ? maskedText(mendUtf8(text)) : writeJson(value);
  }

  JsonObject maskedObject(const JsonObject& object) const {
    JsonObject members;
    for (const auto& [key, member] : object) {
      std::string name = maskedText(mendUtf8(key));
      // Keys that were masked alike must not take each other's place.
      if (members.contains(name)) name += ' ' + std::to_string(members.size() + 1);
      members[name] = masked(member);
    }
    return members;
  }

  Json masked(const Json& value) const {
    if (value.is_string()) return Json(maskedString(value.get_string()));
    if (value.is_object()) return maskedObject(value.get_object());
    if (value.is_array()) {
      JsonArray items;
      for (const Json& item : value.get_array()) items.push_back(masked(item));
      return items;
    }
    const std::string digits = value.is_number() ? writeJson(value) : "";
    const std::string text = maskedText(digits);
    return text == digits ? value : Json(text);
  }

  std::vector<Masker> maskers_;
};

}  // namespace
}  // namespace mortise::mask

MORTISE_PLUGIN(mortise::mask::Mask)
