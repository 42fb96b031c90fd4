#include "common/html.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <mortise/text.hpp>

#include "common/html_tree.hpp"
#include "formats/encoding.hpp"

namespace mortise::common {
namespace {

constexpr std::string_view no_break_space = "\xC2\xA0";

constexpr std::array unread_tags = {
    GUMBO_TAG_SCRIPT, GUMBO_TAG_STYLE,  GUMBO_TAG_NAV,    GUMBO_TAG_NOSCRIPT, GUMBO_TAG_TEMPLATE,
    GUMBO_TAG_SVG,    GUMBO_TAG_IFRAME, GUMBO_TAG_SELECT, GUMBO_TAG_NOFRAMES, GUMBO_TAG_NOEMBED,
    GUMBO_TAG_RT,     GUMBO_TAG_RP,     GUMBO_TAG_TITLE};

constexpr std::array paragraph_tags = {
    GUMBO_TAG_P,       GUMBO_TAG_PRE,     GUMBO_TAG_BLOCKQUOTE, GUMBO_TAG_TABLE,  GUMBO_TAG_UL,
    GUMBO_TAG_OL,      GUMBO_TAG_DL,      GUMBO_TAG_HR,         GUMBO_TAG_FIGURE, GUMBO_TAG_SECTION,
    GUMBO_TAG_ARTICLE, GUMBO_TAG_MAIN,    GUMBO_TAG_HEADER,     GUMBO_TAG_FOOTER, GUMBO_TAG_ASIDE,
    GUMBO_TAG_ADDRESS, GUMBO_TAG_DETAILS, GUMBO_TAG_FORM};

constexpr std::array line_tags = {GUMBO_TAG_DIV,     GUMBO_TAG_BR,     GUMBO_TAG_LI,
                                  GUMBO_TAG_TR,      GUMBO_TAG_DT,     GUMBO_TAG_DD,
                                  GUMBO_TAG_CAPTION, GUMBO_TAG_CENTER, GUMBO_TAG_FIGCAPTION,
                                  GUMBO_TAG_SUMMARY, GUMBO_TAG_LEGEND, GUMBO_TAG_BUTTON};

constexpr std::array struck_tags = {GUMBO_TAG_DEL, GUMBO_TAG_S, GUMBO_TAG_STRIKE};

bool isAmong(GumboTag tag, const auto& tags) {
  return std::ranges::find(tags, tag) != tags.end();
}

/// 0 if it is no heading.
std::size_t headingLevel(GumboTag tag) {
  return tag >= GUMBO_TAG_H1 && tag <= GUMBO_TAG_H6 ? tag - GUMBO_TAG_H1 + 1 : 0;
}

const GumboNode& childOf(const GumboElement& element, unsigned index) {
  return *static_cast<const GumboNode*>(element.children.data[index]);
}

std::string_view attributeOf(const GumboElement& element, const char* name) {
  const GumboAttribute* attribute = gumbo_get_attribute(&element.attributes, name);
  return attribute ? attribute->value : "";
}

bool isUnread(const GumboElement& element) {
  const std::string style = toLower(replaceAll(attributeOf(element, "style"), " ", ""));
  return isAmong(element.tag, unread_tags) || attributeOf(element, "role") == "navigation" ||
         gumbo_get_attribute(&element.attributes, "hidden") ||
         style.find("display:none") != std::string::npos;
}

/// The element whose children to read. Many editors wrap each cell's text in a paragraph, which
/// would break up its row.
const GumboElement* contentOf(const GumboElement& element) {
  if (element.tag != GUMBO_TAG_TD && element.tag != GUMBO_TAG_TH) return &element;
  const GumboElement* wrapper = nullptr;
  for (unsigned index = 0; index < element.children.length; ++index) {
    const GumboNode& child = childOf(element, index);
    if (child.type == GUMBO_NODE_WHITESPACE) continue;
    if (wrapper || child.type != GUMBO_NODE_ELEMENT) return &element;
    wrapper = &child.v.element;
  }
  const bool is_block = wrapper && (wrapper->tag == GUMBO_TAG_P || wrapper->tag == GUMBO_TAG_DIV);
  return is_block && !isUnread(*wrapper) ? wrapper : &element;
}

bool startsNumber(std::string_view text) {
  return text.find_first_of("0123456789+-") == 0 || text.starts_with("−");
}

/// Joins text as a browser lays it out. Gaps and marks are written only once text follows them.
class Layout {
 public:
  void breakLines(std::size_t count) { breaks_ = std::max(breaks_, count); }

  /// `mark` goes before the next text, in place of any earlier one.
  void mark(std::string mark) { mark_ = std::move(mark); }

  /// Whether the next text is a superscript. An exponent must not read as more digits.
  void raise(bool raised) { raised_ = raised; }

  void addVerbatim(std::string_view text) {
    if (!text_.empty() && breaks_ > 0) text_.append(breaks_, '\n');
    if (!text_.empty() && breaks_ == 0 && space_) text_ += ' ';
    const bool after_digit = !text_.empty() && text_.back() >= '0' && text_.back() <= '9';
    if (raised_ && after_digit && startsNumber(text)) text_ += '^';
    text_.append(mark_).append(text);
    raised_ = false;
    breaks_ = 0;
    space_ = false;
    mark_.clear();
  }

  void add(std::string_view source) {
    const std::string spaced = replaceAll(source, no_break_space, " ");
    for (std::string_view text = spaced; !text.empty();) {
      const std::size_t size = std::min(text.find_first_of(" \t\n\r\f"), text.size());
      if (size > 0) addVerbatim(text.substr(0, size));
      space_ = space_ || size < text.size();
      text.remove_prefix(std::min(size + 1, text.size()));
    }
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::string mark_;
  std::size_t breaks_ = 0;
  bool space_ = false;
  bool raised_ = false;
};

class PageWriter {
 public:
  /// Returns whether to go on into the node's children, and then to `leave` it.
  bool enter(const GumboNode& node) {
    if (node.type == GUMBO_NODE_TEXT || node.type == GUMBO_NODE_WHITESPACE) {
      preformatted_ > 0 ? body_.addVerbatim(node.v.text.text) : body_.add(node.v.text.text);
    }
    if (node.type != GUMBO_NODE_ELEMENT) return false;
    const GumboElement& element = node.v.element;
    const bool empty = element.children.length == 0;
    if (element.tag == GUMBO_TAG_TITLE && !empty && title_.text().empty()) {
      const GumboNode& child = childOf(element, 0);  // in MathML, it may be an element
      if (child.type == GUMBO_NODE_TEXT) title_.add(child.v.text.text);
    }
    if (isUnread(element) || (empty && isAmong(element.tag, struck_tags))) return false;
    separate(element.tag);
    open(element.tag);
    return true;
  }

  void leave(GumboTag tag) {
    if (tag == GUMBO_TAG_PRE && --preformatted_ == 0) {
      body_.addVerbatim(body_.text().ends_with('\n') ? "```" : "\n```");
    }
    if (isAmong(tag, struck_tags)) body_.addVerbatim("~~");
    if (tag == GUMBO_TAG_SUP) body_.raise(false);
    if (headingLevel(tag) > 0) --headings_;
    if (headingLevel(tag) > 0 || tag == GUMBO_TAG_LI) body_.mark("");
    separate(tag);
  }

  Page finish() const {
    const std::string& text = body_.text();
    if (!title_.text().empty()) return {title_.text(), text};
    for (const std::string_view line : split(text, '\n')) {
      if (line.starts_with("# ")) return {std::string(line.substr(2)), text};
    }
    return {"", text};
  }

 private:
  void separate(GumboTag tag) {
    const bool paragraph = headingLevel(tag) > 0 || isAmong(tag, paragraph_tags);
    if (!paragraph && !isAmong(tag, line_tags)) return;
    headings_ > 0 ? body_.add(" ") : body_.breakLines(paragraph ? 2 : 1);
  }

  void open(GumboTag tag) {
    if (headingLevel(tag) > 0) {
      ++headings_;
      body_.mark(std::string(headingLevel(tag), '#') + ' ');
    } else if (tag == GUMBO_TAG_LI) {
      body_.mark("- ");
    } else if (tag == GUMBO_TAG_TD || tag == GUMBO_TAG_TH) {
      body_.add(" ");
      body_.mark("");
      body_.add("| ");
    } else if (isAmong(tag, struck_tags)) {
      body_.addVerbatim("~~");
    } else if (tag == GUMBO_TAG_SUP) {
      body_.raise(true);
    } else if (tag == GUMBO_TAG_PRE && preformatted_++ == 0) {
      body_.mark("");
      body_.addVerbatim("```\n");
    }
  }

  Layout title_;
  Layout body_;
  int preformatted_ = 0;  // how many such elements are open
  int headings_ = 0;      // likewise
};

}  // namespace

std::string_view declaredCharset(std::string_view bytes) {
  constexpr std::size_t head_bytes = 2048;
  return formats::charsetOf(bytes.substr(0, head_bytes));
}

Page readHtml(std::string_view bytes, std::string_view charset) {
  const std::string html =
      formats::toUtf8(bytes, charset.empty() ? declaredCharset(bytes) : charset);
  const HtmlTree tree(html);

  struct Visit {
    GumboTag tag;
    const GumboElement* content;
    unsigned next_child = 0;
  };
  PageWriter writer;
  std::vector<Visit> path{{GUMBO_TAG_HTML, &tree.root().v.element}};
  while (!path.empty()) {
    Visit& visit = path.back();
    if (visit.next_child == visit.content->children.length) {
      writer.leave(visit.tag);
      path.pop_back();
    } else if (const GumboNode& child = childOf(*visit.content, visit.next_child++);
               writer.enter(child)) {
      path.push_back({child.v.element.tag, contentOf(child.v.element)});
    }
  }
  return writer.finish();
}

}  // namespace mortise::common
