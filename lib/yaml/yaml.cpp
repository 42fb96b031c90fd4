#include "yaml/yaml.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <yaml.h>

#include <mortise/text.hpp>

#include "base/error.hpp"

namespace mortise {
namespace {

constexpr std::size_t max_yaml_depth = 100;

/// What aliases may add to a document, in about the bytes that it would take to write.
constexpr std::size_t max_aliased_weight = 64 << 20;
constexpr std::size_t weight_of_node = 16;

std::string_view textOf(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

Json plainScalar(std::string_view text) {
  if (text.empty() || text == "~" || equalsIgnoringCase(text, "null")) return nullptr;
  if (equalsIgnoringCase(text, "true")) return true;
  if (equalsIgnoringCase(text, "false")) return false;
  if (text.find_first_not_of("+-0123456789.eE") == std::string_view::npos) {
    const std::string number = fmt::format("{}{}", text.starts_with('.') ? "0" : "",
                                           text.substr(text.starts_with('+') ? 1 : 0));
    if (auto value = tryParseJson(number, JsonRules::lenient)) return *std::move(value);
  }
  return Json(text);
}

class YamlReader {
 public:
  explicit YamlReader(std::string_view text) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(text.data()),
                                 text.size());
  }

  ~YamlReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  YamlReader(const YamlReader&) = delete;
  YamlReader& operator=(const YamlReader&) = delete;

  Json read() {
    next();  // the start of the stream
    if (next() != YAML_DOCUMENT_START_EVENT) return nullptr;
    next();
    Json document = node(0);
    next();  // which fails if something follows that belongs to nothing
    return document;
  }

 private:
  struct Anchored {
    Json value;
    std::size_t weight = 0;
    std::size_t height = 0;
  };

  yaml_event_type_t next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return event_.type;
    throw Error(ErrorKind::usage, "line {} is not YAML: {}", parser_.problem_mark.line + 1,
                parser_.problem != nullptr ? parser_.problem : "there is no memory for it");
  }

  [[noreturn]] void refuse(std::string_view why) const {
    throw Error(ErrorKind::usage, "line {}: {}", event_.start_mark.line + 1, why);
  }

  std::string_view scalarText() const {
    return {reinterpret_cast<const char*>(event_.data.scalar.value), event_.data.scalar.length};
  }

  void reach(std::size_t depth) {
    deepest_ = std::max(deepest_, depth);
    if (depth > max_yaml_depth) refuse(fmt::format("it is nested over {} deep", max_yaml_depth));
  }

  /// Reads the node whose first event is at hand.
  Json node(std::size_t depth) {
    if (event_.type == YAML_ALIAS_EVENT) return alias(depth);
    // The three kinds of event that begin a node all have the anchor as their first member.
    const std::string anchor(textOf(event_.data.scalar.anchor));
    const std::size_t weight_before = std::exchange(weight_, weight_ + weight_of_node);
    const std::size_t deepest_before = std::exchange(deepest_, 0);
    reach(depth);
    Json value;
    if (event_.type == YAML_MAPPING_START_EVENT) {
      value = mapping(depth);
    } else if (event_.type == YAML_SEQUENCE_START_EVENT) {
      JsonArray& items = value.emplace_array();
      while (next() != YAML_SEQUENCE_END_EVENT) items.push_back(node(depth + 1));
    } else {
      const bool is_plain = event_.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                            textOf(event_.data.scalar.tag) != YAML_STR_TAG;
      value = is_plain ? plainScalar(scalarText()) : Json(scalarText());
      weight_ += scalarText().size();
    }
    if (!anchor.empty()) anchors_[anchor] = {value, weight_ - weight_before, deepest_ - depth};
    deepest_ = std::max(deepest_, deepest_before);
    return value;
  }

  Json alias(std::size_t depth) {
    const auto found = anchors_.find(textOf(event_.data.alias.anchor));
    if (found == anchors_.end()) refuse("the alias has no whole anchor before it");
    const auto& [value, weight, height] = found->second;
    weight_ += weight;
    aliased_weight_ += weight;
    if (aliased_weight_ > max_aliased_weight) refuse("aliases add more than 64 MiB");
    reach(depth + height);
    return value;
  }

  JsonObject mapping(std::size_t depth) {
    JsonObject members;
    while (next() != YAML_MAPPING_END_EVENT) {
      // A key such as 200 or 1.10 stays as it is written.
      const bool is_scalar = event_.type == YAML_SCALAR_EVENT;
      std::string key = is_scalar ? std::string(scalarText()) : "";
      if (const Json written = node(depth + 1); !is_scalar) key = toText(written);
      next();
      Json value = node(depth + 1);
      if (key != "<<" || !value.is_structured()) {
        members[key] = std::move(value);
        continue;
      }
      for (const Json& merged : value.is_array() ? value.get_array() : JsonArray(1, value)) {
        if (merged.is_object())
          members.insert(merged.get_object().begin(), merged.get_object().end());
      }
    }
    return members;
  }

  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::map<std::string, Anchored, std::less<>> anchors_;
  std::size_t weight_ = 0;
  std::size_t aliased_weight_ = 0;
  std::size_t deepest_ = 0;
};

}  // namespace

Json parseYaml(std::string_view text) {
  return text.empty() ? Json() : YamlReader(text).read();
}

}  // namespace mortise
