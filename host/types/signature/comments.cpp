#include "types/signature/comments.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "types/constraints.hpp"

namespace mortise::types {
namespace {

constexpr std::string_view default_label = "default:";

/// Tags that are left in the description. Some would otherwise pass for misspellings of ours.
constexpr auto jsdoc_tags = std::to_array<std::string_view>(
    {"author", "defaultValue", "deprecated", "description", "note", "prop", "property", "remarks",
     "return", "returns", "see", "since", "summary", "throws", "todo", "typeParam", "version"});

const std::vector<std::string>& ourTags() {
  static const std::vector<std::string> tags = [] {
    std::vector<std::string> all = constraintKeywords();
    all.insert(all.end(), {"default", "example", "param"});
    return all;
  }();
  return tags;
}

bool isWhitespace(char c) {
  return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

bool startsWord(std::string_view text, std::size_t at) {
  return at == 0 || isWhitespace(text[at - 1]);
}

/// The name after the @ at `at`. Empty if there is no plain name, as in `a@b.org` or `@scope/x`.
std::string_view nameAfterSign(std::string_view text, std::size_t at) {
  if (text[at] != '@') return {};
  const std::string_view rest = text.substr(at + 1);
  std::string_view name = rest.substr(0, rest.find_first_of(" \t\r\n:=("));
  if (name.ends_with(',') || name.ends_with('.')) name.remove_suffix(1);
  return isIdentifier(replaceAll(name, "-", "_")) ? name : std::string_view();
}

std::string_view tagNameAt(std::string_view text, std::size_t at) {
  return startsWord(text, at) ? nameAfterSign(text, at) : std::string_view();
}

/// One of our tags with no space before it, as in `(@minimum 1)`, but not in `name@example`.
bool isJoinedTagAt(std::string_view text, std::size_t at) {
  if (text[at] != '@' || startsWord(text, at)) return false;
  const char before = text[at - 1];
  const bool ends_name = (before >= 'a' && before <= 'z') || (before >= 'A' && before <= 'Z') ||
                         (before >= '0' && before <= '9');
  return !ends_name && std::ranges::count(ourTags(), nameAfterSign(text, at)) != 0;
}

bool isJsdoc(std::string_view name) {
  return std::ranges::find(jsdoc_tags, name) != jsdoc_tags.end();
}

/// The tag of ours that `name` is, or is close to.
std::optional<std::string> tagMeantBy(std::string_view name) {
  if (name.empty() || isJsdoc(name)) return std::nullopt;
  if (std::ranges::count(ourTags(), name) != 0) return std::string(name);
  const std::vector<std::string> nearest = nearestNames(name, ourTags(), 1);
  if (nearest.empty()) return std::nullopt;
  return nearest.front();
}

std::string trimmedLines(std::string_view text) {
  std::string lines;
  for (const std::string_view line : split(text, '\n')) addLine(lines, trim(line));
  return lines;
}

/// Reads a run of comments as one text, so that a value may go on over several lines.
class NoteReader {
 public:
  explicit NoteReader(const Comments& comments) {
    for (const Comment& comment : comments) addComment(comment);
  }

  Notes read() {
    Notes notes;
    std::string prose;
    while (position_ < text_.size()) {
      if (auto tag = readTag()) {
        notes.tags.push_back(*std::move(tag));
        continue;
      }
      if (isJoinedTagAt(text_, position_)) {
        failAt(offsetOf(position_),
               "@{0} needs a space before it. If it is only text, write \\@{0}",
               nameAfterSign(text_, position_));
      }
      if (atEscape()) ++position_;
      prose += text_[position_++];
    }
    notes.description = trimmedLines(prose);
    return notes;
  }

 private:
  struct Line {
    std::size_t start;   ///< in `text_`
    std::size_t offset;  ///< in the source
    bool trailing;
  };

  void addComment(const Comment& comment) {
    const bool block = comment.text.starts_with("/*");
    const std::string_view body = comment.text.substr(2, comment.text.size() - (block ? 4 : 2));
    for (std::string_view line : split(body, '\n')) {
      if (line.data() != body.data()) line = trim(line);
      line.remove_prefix(std::min(line.find_first_not_of(block ? '*' : '/'), line.size()));
      line = trim(line);
      if (line.empty()) continue;
      const auto within = static_cast<std::size_t>(line.data() - comment.text.data());
      lines_.push_back({text_.size(), comment.offset + within, comment.trailing});
      text_.append(line).push_back('\n');
    }
  }

  const Line& lineAt(std::size_t at) const {
    return *std::prev(std::ranges::upper_bound(lines_, at, {}, &Line::start));
  }

  std::size_t offsetOf(std::size_t at) const { return lineAt(at).offset + at - lineAt(at).start; }

  bool atEscape() const {
    return text_.compare(position_, 2, "\\@") == 0 &&
           (startsWord(text_, position_) || isJoinedTagAt(text_, position_ + 1));
  }

  /// Whether `default:` is next, in a trailing comment, and starts either the line or a clause.
  bool atDefaultLabel() const {
    const std::string_view word = std::string_view(text_).substr(position_, default_label.size());
    if (!startsWord(text_, position_) || !equalsIgnoringCase(word, default_label)) return false;
    const Line& line = lineAt(position_);
    return line.trailing &&
           (position_ == line.start ||
            std::string_view(".,;").find(text_[position_ - 2]) != std::string::npos);
  }

  std::optional<Tag> readTag() {
    Tag tag{.name = "default", .offset = offsetOf(position_)};
    if (atDefaultLabel()) {
      position_ += default_label.size();
    } else {
      const std::string_view name = tagNameAt(text_, position_);
      const auto meant = tagMeantBy(name);
      if (!meant) return std::nullopt;
      if (*meant != name) {
        failAt(tag.offset, "unknown tag @{0}; did you mean @{1}? If it is only text, write \\@{0}",
               shorten(name, 40), *meant);
      }
      tag.name = name;
      position_ += 1 + name.size();
      if (text_[position_] == ':' || text_[position_] == '=') ++position_;
    }
    skipSpaces();
    tag.value = readValueOf(tag);
    skipSpaces();
    return tag;
  }

  void skipSpaces() { position_ = text_.find_first_not_of(" \t", position_); }

  std::string readValueOf(const Tag& tag) {
    if (tag.name == "example" && text_[position_] == '\n' && position_ + 1 < text_.size()) {
      ++position_;
    }
    const std::size_t start = position_;
    position_ = endOfValue(tag);
    return std::string(trim(std::string_view(text_).substr(start, position_ - start)));
  }

  /// Where the value of `tag` ends, which is never past the last line break of the text.
  std::size_t endOfValue(const Tag& tag) const {
    if (tag.name == "param") return nextTag(position_, true);
    if (tag.name == "pattern") {
      return nextTag(endOfQuoted(text_, position_).value_or(position_), false);
    }
    if (tag.name == "default" || tag.name == "example") {
      if (text_[position_] == '{' || text_[position_] == '[') return endOfBrackets(tag);
      const auto end = endOfQuoted(text_, position_);
      return end ? *end : nextTag(position_, false);
    }
    const std::size_t word_end =
        text_[position_] == '@' ? position_ : text_.find_first_of(" \t\n", position_);
    if (tag.name != "uniqueItems") return word_end;
    const std::string word = text_.substr(position_, word_end - position_);
    return word == "true" || word == "false" || word == "," || word == "." ? word_end : position_;
  }

  std::size_t nextTag(std::size_t at, bool across_lines) const {
    for (; at + 1 < text_.size() && (across_lines || text_[at] != '\n'); ++at) {
      const std::string_view name = tagNameAt(text_, at);
      if (isJsdoc(name) || tagMeantBy(name)) break;
    }
    return at;
  }

  std::size_t endOfBrackets(const Tag& tag) const {
    std::size_t open = 0;
    for (std::size_t at = position_; at < text_.size();) {
      const char c = text_[at];
      const auto string_end = endOfQuoted(text_, at);
      if (!string_end && (c == '"' || c == '\'')) break;
      at = string_end.value_or(at + 1);
      if (c == '{' || c == '[') ++open;
      if ((c == '}' || c == ']') && --open == 0) return at;
    }
    failAt(tag.offset, "the value of @{} has a bracket or a quote that is never closed", tag.name);
  }

  std::string text_;  ///< the lines without their markers, each with a line break
  std::vector<Line> lines_;
  std::size_t position_ = 0;
};

}  // namespace

Notes readNotes(const Comments& comments) {
  return NoteReader(comments).read();
}

void addLine(std::string& description, std::string_view more) {
  if (!description.empty() && !more.empty()) description += '\n';
  description += more;
}

std::string escapeTags(std::string_view description) {
  std::string escaped;
  for (std::size_t at = 0; at < description.size(); ++at) {
    if (tagMeantBy(tagNameAt(description, at)) || isJoinedTagAt(description, at)) escaped += '\\';
    escaped += description[at];
  }
  return escaped;
}

}  // namespace mortise::types
