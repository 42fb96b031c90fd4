#include "passages.hpp"

#include <utility>
#include <vector>

#include <mortise/language.hpp>
#include <mortise/text.hpp>

#include "readers/markdown.hpp"

namespace mortise::documents {
namespace {

constexpr std::size_t max_passage_bytes = 1500;
constexpr std::size_t max_heading_bytes = 200;
constexpr std::size_t max_id_bytes = 1000;

/// How much of `text` makes its first passage.
std::size_t firstPassageSize(std::string_view text) {
  if (text.size() <= max_passage_bytes) return text.size();
  // The last two passages share what is left, so that the last is no scrap.
  const bool last_but_one = text.size() < max_passage_bytes * 3 / 2;
  const std::string_view most =
      cutUtf8(text, last_but_one ? text.size() * 2 / 3 : max_passage_bytes);
  const auto is_good = [&](std::size_t size) {
    return size > most.size() / 3 && size < most.size();
  };

  if (const std::size_t gap = most.rfind("\n\n"); is_good(gap)) return gap;
  const auto last_sentence = static_cast<std::size_t>(sentences(most).back().data() - most.data());
  if (is_good(last_sentence)) return last_sentence;
  for (const char space : {'\n', ' '}) {
    if (const std::size_t gap = most.rfind(space); is_good(gap)) return gap;
  }
  return most.size();
}

class PassageCutter {
 public:
  PassageCutter(const Document& document, std::string_view title, std::string_view file_title,
                const PassageSink& sink)
      : sink_(sink),
        file_title_(file_title),
        title_(cutUtf8(trim(title), max_heading_bytes)),
        passage_{.id = std::string(cutUtf8(document.id, max_id_bytes)),
                 .place = std::string(cutUtf8(document.place, max_id_bytes))} {}

  void add(const Section& section) {
    if (section.level > 0) {
      endHeadings(section.level);
      headings_.push_back({section.level, cutUtf8(section.heading, max_heading_bytes)});
      if (title_.empty() && section.level == 1) title_ = headings_.back().heading;
      bare_heading_ = section.heading;
      if (section.heading.size() > max_heading_bytes) addText(section.heading);
    }
    addText(section.body);
  }

  void finish() {
    endHeadings(0);
    if (!named_) addText(title_);
  }

 private:
  /// A heading with nothing under it is a passage itself, so that it can be found.
  void endHeadings(std::size_t level) {
    if (!headings_.empty() && headings_.back().level >= level) addText(bare_heading_);
    std::erase_if(headings_, [&](const Section& above) { return above.level >= level; });
  }

  void addText(std::string_view text) {
    for (text = trim(text); !text.empty();) {
      const std::size_t size = firstPassageSize(text);
      passage_.title = wholeTitle();
      passage_.text = trim(text.substr(0, size));
      passage_.name = std::exchange(named_, true) ? "" : title_;
      sink_(passage_);
      bare_heading_ = {};
      text = trim(text.substr(size));
    }
  }

  std::string wholeTitle() const {
    std::string title(title_);
    for (const Section& above : headings_) {
      if (above.heading != title_) title.append(title.empty() ? "" : " > ").append(above.heading);
    }
    return title.empty() ? std::string(file_title_) : title;
  }

  const PassageSink& sink_;
  std::string_view file_title_;
  std::string_view title_;
  Passage passage_;
  std::vector<Section> headings_;  // those that the text at hand is under
  std::string_view bare_heading_;  // the latest, until a passage has followed it
  bool named_ = false;
};

}  // namespace

void cutPassages(const Document& document, std::string_view file_title, const PassageSink& sink) {
  std::string_view text = document.text;
  const bool may_have_front_matter = document.has_headings && document.title.empty();
  const std::string title = may_have_front_matter ? takeFrontMatter(text) : document.title;
  PassageCutter cutter(document, title, file_title, sink);
  if (document.has_headings) {
    forEachSection(text, [&](const Section& section) { cutter.add(section); });
  } else {
    cutter.add({.body = text});
  }
  cutter.finish();
}

}  // namespace mortise::documents
