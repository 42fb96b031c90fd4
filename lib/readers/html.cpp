#include "readers/html.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <ctime>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <libxml/HTMLparser.h>

#include <mortise/text.hpp>

#include "formats/encoding.hpp"
#include "readers/html_layout.hpp"

namespace mortise::readers {
namespace {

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

/// A browser takes a `rowspan` of 0 for all the rows that follow.
formats::Span spanOf(const xmlChar** attributes) {
  constexpr std::size_t widest = 1000;
  formats::Span span;
  for (; attributes && attributes[0]; attributes += 2) {
    const std::string_view name = viewOf(attributes[0]);
    const std::string_view value = trim(viewOf(attributes[1]));
    if (name != "colspan" && name != "rowspan") continue;
    std::from_chars(value.begin(), value.end(), name == "colspan" ? span.across : span.down);
  }
  return {std::clamp<std::size_t>(span.across, 1, widest), span.down == 0 ? SIZE_MAX : span.down};
}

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
    openInTable(tag, attributes);
  }

  void addText(std::string_view text) {
    if (in_title_) title_.add(text);
    if (unread_from_) return;
    if (!trim(text).empty()) {
      for (; strikes_to_open_ > 0; --strikes_to_open_) body_.addVerbatim("~~");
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
    if (tag == "thead") in_head_ = false;
    if (tag == "table" && !tables_.empty()) {
      tables_.back().finish();
      tables_.pop_back();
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
    if (isCell(tag)) body_.add(" ");
    if (breaksAround(tag) == 0) return;
    headings_ > 0 ? body_.add(" ") : body_.breakLines(breaksAround(tag));
  }

  void open(Tag tag) {
    if (headingLevel(tag) > 0) {
      ++headings_;
      body_.mark(std::string(headingLevel(tag), '#') + ' ');
    } else if (tag == "li") {
      body_.mark("- ");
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

  void openInTable(Tag tag, const xmlChar** attributes) {
    if (!tables_.empty()) {
      TableLayout& table = tables_.back();
      if (tag == "table" || tag == "pre" || headingLevel(tag) > 0) table.markAsArrangement();
      if (tag == "thead") in_head_ = true;
      if (tag == "tr") table.startRow(in_head_);
      if (isCell(tag)) table.startCell(tag == "th", spanOf(attributes));
    }
    if (tag == "table") tables_.emplace_back(body_);
  }

  Layout title_;
  Layout body_;
  std::vector<TableLayout> tables_;         // that are open
  std::vector<bool> is_read_;               // of each open element
  std::optional<std::size_t> unread_from_;  // the depth of the element that is being skipped
  int unread_navs_from_ = -1;               // if that is a <nav>, how many others were open
  bool in_title_ = false;
  bool in_head_ = false;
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
    if (threadTime() > deadline_)
      throw formats::Unreadable("the page's elements are nested too deeply");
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

}  // namespace mortise::readers
