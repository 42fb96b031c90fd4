#include "common/html.hpp"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <libxml/HTMLparser.h>

#include <mortise/text.hpp>

#include "formats/encoding.hpp"

namespace mortise::common {
namespace {

constexpr std::string_view no_break_space = "\xC2\xA0";

using Tag = std::string_view;

/// libxml2 ignores `</nav>` while a `<div>` within it is still open, which would hide the rest of
/// the page. So this element is put before each, to say where the navigation ends.
constexpr Tag end_of_nav = "end-of-nav";

bool isAmong(Tag tag, std::initializer_list<Tag> tags) {
  return std::ranges::find(tags, tag) != tags.end();
}

/// 0 if it is no heading.
std::size_t headingLevel(Tag tag) {
  return tag.size() == 2 && tag[0] == 'h' && tag[1] >= '1' && tag[1] <= '6' ? tag[1] - '0' : 0;
}

/// The line breaks that part an element from its neighbours.
std::size_t breaksAround(Tag tag) {
  if (headingLevel(tag) > 0 || isAmong(tag, {"p", "pre", "blockquote", "table", "ul", "ol", "dl",
                                             "hr", "figure", "section", "article", "main", "header",
                                             "footer", "aside", "address", "details", "form"})) {
    return 2;
  }
  return isAmong(tag, {"div", "br", "li", "tr", "dt", "dd", "caption", "center", "figcaption",
                       "summary", "legend", "button"})
             ? 1
             : 0;
}

bool isCell(Tag tag) {
  return tag == "td" || tag == "th";
}

bool isStruck(Tag tag) {
  return isAmong(tag, {"del", "s", "strike"});
}

std::string_view viewOf(const xmlChar* text) {
  return text ? reinterpret_cast<const char*>(text) : "";
}

/// `attributes` are names and values in turn, and end with a null name.
bool isUnread(Tag tag, const xmlChar** attributes) {
  for (; attributes && attributes[0]; attributes += 2) {
    const std::string_view name = viewOf(attributes[0]);
    const std::string_view value = viewOf(attributes[1]);
    if (name == "hidden" || (name == "role" && value == "navigation")) return true;
    if (name == "style" && containsIgnoringCase(replaceAll(value, " ", ""), "display:none"))
      return true;
  }
  return isAmong(tag, {"script", "style", "nav", "noscript", "template", "svg", "iframe", "select",
                       "noframes", "noembed", "rt", "rp", "title"});
}

bool startsNumber(std::string_view text) {
  return text.find_first_of("0123456789+-") == 0 || text.starts_with("−");
}

/// Joins text as a browser lays it out. Gaps and marks are written only once text follows them.
class Layout {
 public:
  void breakLines(std::size_t count) { breaks_ = std::max(breaks_, count); }

  void cancelBreaks() { breaks_ = 0; }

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
  void enter(Tag tag, const xmlChar** attributes) {
    // In SVG and MathML, a title names a part of the picture or the formula.
    in_title_ = tag == "title" && !unread_from_ && formulas_ == 0 && title_.text().empty();
    if (tag == end_of_nav && navs_ > 0) {
      --navs_;
      if (navs_ == unread_navs_from_) unread_from_.reset();
    }
    if (!unread_from_ && isUnread(tag, attributes)) {
      unread_from_ = is_read_.size();
      unread_navs_from_ = tag == "nav" ? navs_ : -1;
    }
    if (tag == "nav") ++navs_;
    is_read_.push_back(!unread_from_);
    if (unread_from_) return;
    separate(tag);
    open(tag);
  }

  void addText(std::string_view text) {
    if (in_title_) title_.add(text);
    if (unread_from_) return;
    if (!trim(text).empty()) {
      for (; strikes_to_open_ > 0; --strikes_to_open_) body_.addVerbatim("~~");
      cell_is_empty_ = false;
    }
    if (std::exchange(starts_preformatted_, false) && text.starts_with('\n')) text.remove_prefix(1);
    preformatted_ > 0 ? body_.addVerbatim(text) : body_.add(text);
  }

  void leave(Tag tag) {
    in_title_ = false;
    if (is_read_.empty()) return;
    const bool was_read = is_read_.back();
    is_read_.pop_back();
    if (unread_from_ == is_read_.size()) unread_from_.reset();
    if (!was_read) return;
    if (tag == "pre" && --preformatted_ == 0) {
      body_.addVerbatim(body_.text().ends_with('\n') ? "```" : "\n```");
    }
    if (isStruck(tag)) strikes_to_open_ > 0 ? void(--strikes_to_open_) : body_.addVerbatim("~~");
    if (tag == "sup") body_.raise(false);
    if (tag == "math") --formulas_;
    if (headingLevel(tag) > 0) --headings_;
    if (headingLevel(tag) > 0 || tag == "li") body_.mark("");
    if (isCell(tag)) {
      cell_is_empty_ = false;
      body_.cancelBreaks();
    }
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
  void separate(Tag tag) {
    // Many editors wrap each cell's text in a paragraph, which would break up its row.
    if (breaksAround(tag) == 0 || (cell_is_empty_ && (tag == "p" || tag == "div"))) return;
    headings_ > 0 ? body_.add(" ") : body_.breakLines(breaksAround(tag));
  }

  void open(Tag tag) {
    if (headingLevel(tag) > 0) {
      ++headings_;
      body_.mark(std::string(headingLevel(tag), '#') + ' ');
    } else if (tag == "li") {
      body_.mark("- ");
    } else if (isCell(tag)) {
      body_.add(" ");
      body_.mark("");
      body_.add("| ");
      cell_is_empty_ = true;
    } else if (isStruck(tag)) {
      ++strikes_to_open_;
    } else if (tag == "sup") {
      body_.raise(true);
    } else if (tag == "math") {
      ++formulas_;
    } else if (tag == "pre" && preformatted_++ == 0) {
      body_.mark("");
      body_.addVerbatim("```\n");
      starts_preformatted_ = true;
    }
  }

  Layout title_;
  Layout body_;
  std::vector<bool> is_read_;               // of each open element
  std::optional<std::size_t> unread_from_;  // the depth of the element that is being skipped
  int unread_navs_from_ = -1;               // if that is a <nav>, how many others were open
  bool in_title_ = false;
  bool cell_is_empty_ = false;
  bool starts_preformatted_ = false;  // a line break there is not shown

  // How many such elements are open.
  int navs_ = 0;
  int preformatted_ = 0;
  int headings_ = 0;
  int formulas_ = 0;
  int strikes_to_open_ = 0;  // those that have had no text yet
};

std::chrono::nanoseconds threadTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

/// Has libxml2 tell a PageWriter of each element. It builds no tree, so depth costs no memory.
class PageReader {
 public:
  explicit PageReader(std::string_view html)
      : unread_(html),
        deadline_(threadTime() + std::chrono::seconds(1) + std::chrono::microseconds(html.size())) {
  }

  Page read() {
    static std::once_flag started;
    std::call_once(started, xmlInitParser);
    const std::unique_ptr<htmlParserCtxt, decltype(&htmlFreeParserCtxt)> parser(htmlNewParserCtxt(),
                                                                                htmlFreeParserCtxt);
    if (!parser) throw std::bad_alloc();
    *parser->sax = {.startElement = onStart,
                    .endElement = onEnd,
                    .characters = onText,
                    .ignorableWhitespace = onText};
    parser->userData = this;
    htmlCtxtReadIO(parser.get(), onRead, nullptr, this, nullptr, "UTF-8",
                   HTML_PARSE_RECOVER | HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING |
                       HTML_PARSE_NONET | HTML_PARSE_IGNORE_ENC | int{XML_PARSE_HUGE});
    if (threadTime() > deadline_) throw HtmlError("the page's elements are nested too deeply");
    return writer_.finish();
  }

 private:
  static PageWriter& writerOf(void* self) { return static_cast<PageReader*>(self)->writer_; }

  static void onStart(void* self, const xmlChar* tag, const xmlChar** attributes) {
    writerOf(self).enter(viewOf(tag), attributes);
  }
  static void onEnd(void* self, const xmlChar* tag) { writerOf(self).leave(viewOf(tag)); }
  static void onText(void* self, const xmlChar* text, int size) {
    writerOf(self).addText({reinterpret_cast<const char*>(text), static_cast<std::size_t>(size)});
  }

  /// The parser takes quadratic time on some pages, so its input ends when its time does.
  static int onRead(void* self, char* buffer, int room) {
    PageReader& reader = *static_cast<PageReader*>(self);
    if (threadTime() > reader.deadline_) return 0;
    const std::size_t size = reader.unread_.copy(buffer, static_cast<std::size_t>(room));
    reader.unread_.remove_prefix(size);
    return static_cast<int>(size);
  }

  std::string_view unread_;
  std::chrono::nanoseconds deadline_;  // in this thread's processor time
  PageWriter writer_;
};

}  // namespace

std::string_view declaredCharset(std::string_view bytes) {
  constexpr std::size_t head_bytes = 2048;
  return formats::charsetOf(bytes.substr(0, head_bytes));
}

Page readHtml(std::string_view bytes, std::string_view charset) {
  std::string html = formats::toUtf8(bytes, charset.empty() ? declaredCharset(bytes) : charset);
  std::erase(html, '\0');  // the parser would take one for the end of the page
  html = replaceAll(html, "</nav>", std::string("<").append(end_of_nav).append("/></nav>"));
  return PageReader(replaceAll(html, "\r\n", "\n")).read();
}

}  // namespace mortise::common
