#include "types/print/print.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "types/constraints.hpp"
#include "types/print/sketch.hpp"
#include "types/schema/to_schema.hpp"
#include "types/signature/comments.hpp"

namespace mortise::types {
namespace {

// What a signature cannot say is quoted as JSON Schema, within these limits.
constexpr std::size_t max_quoted_schemas = 50;
constexpr std::size_t max_quoted_bytes = 600;

using Alternatives = std::vector<std::string>;

std::string printedName(const std::string& name) {
  return isIdentifier(name) ? name : writeJson(Json(name));
}

/// JSON that cannot end the comment that it stands in.
std::string jsonInComment(const Json& value) {
  return replaceAll(writeJson(value), "*/", "*\\/");
}

/// Whether a pattern or a format's name reads back the same without quotes.
bool needsNoQuotes(std::string_view text) {
  const auto is_gap = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
  return !text.empty() && text.substr(0, 1).find_first_of("\"'/@") != 0 && !text.ends_with('/') &&
         text.find("*/") == std::string_view::npos && std::ranges::none_of(text, is_gap);
}

std::string tagFor(const StatedConstraint& stated) {
  const auto& [constraint, value] = stated;
  if (constraint.takes == Constraint::Takes::nothing) return fmt::format("@{}", constraint.keyword);
  const std::string text = toText(value);
  return fmt::format("@{} {}", constraint.keyword,
                     needsNoQuotes(text) ? text : jsonInComment(value));
}

/// In parentheses if it is a union, or if its comment would be taken for that of the whole.
std::string asOperand(const Alternatives& alternatives) {
  const std::string text = join(alternatives, " | ");
  return alternatives.size() > 1 || text.starts_with("/*") ? fmt::format("({})", text) : text;
}

class Printer {
 public:
  explicit Printer(Style style) : full_(style == Style::full) {}

  std::string wholeType(const Type& root) {
    inliner_.plan({&root});
    const Type type = prepare(root);
    std::string text = join(alternatives(type), " | ");
    if (text.starts_with("/*")) text = fmt::format("({})", text);
    return declarations() + heading(type) + text;
  }

  std::string signature(const Signature& function) {
    inliner_.plan({function.parameters.get(), function.result.get()});
    std::string text;
    if (full_) {
      text = heading({.description = function.description});
      for (const Json& example : function.examples) {
        text += fmt::format("// @example {}\n", writeJson(example));
      }
    }
    text +=
        fmt::format("type {} = ({})", printedName(function.name), parameters(*function.parameters));
    text += " => " + (function.result ? join(nested(*function.result), " | ") : "void") + ";";
    return declarations() + text;
  }

 private:
  /// The type as it is to be printed.
  Type prepare(const Type& type) {
    Sketch sketch = sketchOf(type, inliner_);
    if (!full_) {
      sketch.type.description.clear();
      sketch.type.examples.clear();
    } else if (sketch.has_rest && ++quoted_schemas_ <= max_quoted_schemas) {
      const std::string schema = shorten(writeJson(toSchema(sketch.rest)), max_quoted_bytes);
      addLine(sketch.type.description, "Must also fit the JSON Schema " + schema);
    }
    return std::move(sketch.type);
  }

  std::string declarations() {
    std::string text;
    while (const Type* named = inliner_.nextToDeclare()) {
      const Type type = prepare(*named);
      const std::string body = join(alternatives(type), " | ");
      text += fmt::format("{}type {} = {};{}", heading(type), inliner_.refer(*named), body,
                          full_ ? '\n' : ' ');
    }
    return text;
  }

  std::string parameters(const Type& root) {
    Type type = prepare(inliner_.expandRoot(root));
    const bool takes_others = type.object.others != nullptr && !type.object.others->never;
    const bool is_empty = type.object.properties.empty() && type.object.required.empty() &&
                          type.any_of.empty() && type.ref == nullptr && !takes_others;
    if (is_empty && type.description.empty()) return "";
    type.kinds = {Kind::object};
    return "_: " + join(commented(type), " | ");
  }

  /// The description's lines, with the tags on the last.
  static std::vector<std::string> commentLines(const Type& type) {
    std::vector<std::string> lines;
    const std::string description = escapeTags(mendUtf8(type.description));
    for (const std::string_view line : split(description, '\n')) {
      if (!trim(line).empty()) lines.emplace_back(trim(line));
    }
    std::vector<std::string> tags;
    for (const StatedConstraint& stated : constraintsOf(type)) {
      const bool implied = stated.constraint.keyword == "minItems" &&
                           type.array.min_items <= type.array.prefix.size();
      if (!implied) tags.push_back(tagFor(stated));
    }
    if (type.default_value) tags.push_back("@default " + jsonInComment(*type.default_value));
    for (const Json& example : type.examples) tags.push_back("@example " + jsonInComment(example));

    for (const std::string& tag : tags) {
      if (lines.empty()) {
        lines.push_back(tag);
      } else {
        lines.back() += " " + tag;
      }
    }
    return lines;
  }

  static std::string inlineComment(const Type& type) {
    const std::string text = replaceAll(join(commentLines(type), " "), "*/", "* /");
    return text.empty() ? "" : fmt::format("/** {} */ ", text);
  }

  /// The comment before a property or a declaration, with the indent of the line that follows.
  std::string heading(const Type& type) const {
    if (!full_) return inlineComment(type);
    std::string text;
    for (const std::string& line : commentLines(type)) {
      text += fmt::format("// {}\n{}", line, indent_);
    }
    return text;
  }

  /// Prints a type inside another, such as an array's item, with its comment inline.
  Alternatives nested(const Type& type) { return commented(prepare(type)); }

  Alternatives commented(Type type) {
    type.default_value.reset();  // a default has an effect only on a property
    const std::string comment = inlineComment(type);
    if (comment.empty()) return alternatives(type);
    return {comment + asOperand(alternatives(type))};
  }

  Alternatives alternatives(const Type& type) {
    if (type.never || (type.choices && type.choices->empty())) return {"never"};
    if (type.ref != nullptr) return {inliner_.refer(*type.ref)};
    Alternatives all;
    if (type.choices) {
      for (const Json& choice : *type.choices) all.push_back(writeJson(choice));
    } else if (!type.any_of.empty()) {
      for (const Type* branch : type.any_of) {
        std::ranges::move(nested(*branch), std::back_inserter(all));
      }
    } else {
      for (const Kind kind : type.kinds) all.push_back(ofKind(kind, type));
    }
    if (all.empty()) all.emplace_back("any");
    return all;
  }

  std::string ofKind(Kind kind, const Type& type) {
    if (kind == Kind::array) return array(type.array);
    if (kind == Kind::object) return object(type.object);
    return std::string(nameOf(kind));
  }

  std::string array(const ArrayRules& rules) {
    const bool closed = isNever(rules.items);
    if (rules.prefix.empty() && !closed) return list(rules.items);
    std::vector<std::string> items;
    for (const Type* item : rules.prefix) {
      const bool optional = items.size() >= rules.min_items.value_or(0);
      items.push_back(optional ? asOperand(nested(*item)) + "?" : join(nested(*item), " | "));
    }
    if (!closed) items.push_back("..." + list(rules.items));
    return fmt::format("[{}]", join(items, ", "));
  }

  std::string list(const Type* items) {
    return items == nullptr ? "any[]" : asOperand(nested(*items)) + "[]";
  }

  std::string object(const ObjectRules& rules) {
    const bool closed = isNever(rules.others);
    if (rules.properties.empty() && rules.required.empty()) {
      if (rules.others == nullptr) return "object";
      return closed ? "{}" : fmt::format("Record<string, {}>", join(nested(*rules.others), " | "));
    }
    indent_ += "  ";
    std::vector<std::string> lines = properties(rules);
    if (rules.others != nullptr && !closed) lines.push_back(member("[key: string]", *rules.others));
    const std::string inner_break = "\n" + indent_;
    indent_.resize(indent_.size() - 2);

    if (!full_) return fmt::format("{{ {} }}", join(lines, ", "));
    return fmt::format("{{{}{}\n{}}}", inner_break, join(lines, inner_break), indent_);
  }

  std::vector<std::string> properties(const ObjectRules& rules) {
    std::vector<std::string> lines;
    std::set<std::string_view> unlisted(rules.required.begin(), rules.required.end());
    for (const auto& [name, type] : rules.properties) {
      const bool required = unlisted.erase(name) > 0;
      lines.push_back(member(printedName(name) + (required ? "" : "?"), *type));
    }
    for (const std::string_view name : unlisted) {
      lines.push_back(member(printedName(std::string(name)), {}));
    }
    return lines;
  }

  std::string member(const std::string& name, const Type& whole) {
    Type type = prepare(whole);
    std::string ending;
    if (full_) {
      ending = type.default_value ? ", // default: " + writeJson(*type.default_value) : ",";
      type.default_value.reset();
    }
    return heading(type) + name + ": " + join(alternatives(type), " | ") + ending;
  }

  bool full_;
  Inliner inliner_;
  std::string indent_;
  std::size_t quoted_schemas_ = 0;
};

}  // namespace

std::string printType(const Type& type, Style style) {
  return Printer(style).wholeType(type);
}

std::string printSignature(const Signature& signature, Style style) {
  return Printer(style).signature(signature);
}

std::string printNamespace(std::span<const Signature> signatures) {
  Printer printer(Style::full);
  std::string text = "namespace functions {\n\n";
  for (const Signature& signature : signatures) text += printer.signature(signature) + "\n\n";
  return text + "} // namespace functions";
}

}  // namespace mortise::types
