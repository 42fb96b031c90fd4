#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>
#include <poppler-document.h>
#include <poppler-page-renderer.h>
#include <poppler-page.h>

#include <mortise/text.hpp>

#include "formats/tables/table_finder.hpp"
#include "readers/pdf/page_layout.hpp"
#include "readers/readers.hpp"

namespace mortise::readers {
namespace {

constexpr std::size_t most_text_on_scan = 600;     // such as a stamped header and a page's number
constexpr std::size_t most_text_in_margins = 120;  // the foot of one page and the head of the next

std::string utf8Of(const poppler::ustring& text) {
  const poppler::byte_array bytes = text.to_utf8();
  return std::string(trim(mendUtf8({bytes.data(), bytes.size()})));
}

std::unique_ptr<poppler::document> openPdf(std::string_view bytes) {
  poppler::set_debug_error_function([](const std::string& /*message*/, void* /*data*/) {}, nullptr);
  std::unique_ptr<poppler::document> pdf(
      poppler::document::load_from_raw_data(bytes.data(), static_cast<int>(bytes.size())));
  if (!pdf) throw Unreadable("it is damaged, or is no PDF");
  if (pdf->is_locked()) throw Unreadable("it needs a password");
  return pdf;
}

/// The dots that lead the eye from a label to its value would join the two.
void dropLeaders(std::vector<Word>& words) {
  constexpr std::size_t least_dots = 4;
  for (auto first = words.begin(); first != words.end(); ++first) {
    auto end = first;
    std::size_t dots = 0;
    for (; end != words.end() && end->text.find_first_not_of('.') == std::string::npos; ++end) {
      dots += end->text.size();
    }
    if (dots < least_dots) continue;
    for (Word& word : std::span(first, end)) word.text.clear();
    first = end - 1;
  }
  std::erase_if(words, [](const Word& word) { return word.text.empty(); });
}

/// In the order of reading.
std::vector<Word> wordsOn(const poppler::page& page) {
  std::vector<Word> words;
  for (const poppler::text_box& word : page.text_list()) {
    const poppler::rectf box = word.bbox();
    words.push_back({utf8Of(word.text()),
                     {box.left(), box.right(), box.top(), box.bottom()},
                     word.rotation() == 0,
                     word.has_space_after()});
  }
  dropLeaders(words);
  return words;
}

/// The share of a page that is drawn on, apart from its words. A small picture of it tells.
double inkOn(const poppler::page& page, const std::vector<Word>& words) {
  constexpr double pixels_on_long_side = 300;
  constexpr int least_contrast = 24;
  const poppler::rectf size = page.page_rect();
  const double scale = pixels_on_long_side / std::max({size.width(), size.height(), 1.0});
  poppler::page_renderer renderer;
  renderer.set_image_format(poppler::image::format_gray8);
  const poppler::image image = renderer.render_page(&page, 72 * scale, 72 * scale);
  if (!image.is_valid()) return 0;

  std::array<std::size_t, 256> pixels_by_shade{};
  for (int y = 0; y < image.height(); ++y) {
    const char* row = image.const_data() + std::ptrdiff_t{y} * image.bytes_per_row();
    for (int x = 0; x < image.width(); ++x) {
      const bool in_word = std::ranges::any_of(words, [&](const Word& word) {
        return x + 2 > word.box.left * scale && x - 1 < word.box.right * scale &&
               y + 2 > word.box.top * scale && y - 1 < word.box.bottom * scale;
      });
      if (!in_word) ++pixels_by_shade.at(static_cast<unsigned char>(row[x]));
    }
  }
  const auto paper = std::ranges::max_element(pixels_by_shade) - pixels_by_shade.begin();
  std::size_t inked = 0;
  for (int shade = 0; const std::size_t pixels : pixels_by_shade) {
    if (std::abs(shade++ - paper) > least_contrast) inked += pixels;
  }
  return static_cast<double>(inked) / (image.width() * image.height());
}

/// The more text there is, the likelier it is that some ink is a logo or a figure.
bool looksScanned(const poppler::page& page, const std::vector<Word>& words) {
  std::size_t bytes = 0;
  for (const Word& word : words) bytes += word.text.size();
  const double least_ink =
      words.empty() ? 0.0005 : std::max(0.01, 1e-4 * static_cast<double>(bytes));
  return bytes <= most_text_on_scan && inkOn(page, words) > least_ink;
}

std::string_view gapBetween(const Word& last, const Word& next) {
  const double height = last.box.height();
  const double drop = next.box.top - last.box.top;
  if (std::abs(drop) < height / 2) {
    return last.space_after || next.box.left > last.box.right + height / 5 ? " " : "";
  }
  return drop < 0 || drop > 1.6 * height ? "\n\n" : "\n";
}

class PdfReader {
 public:
  explicit PdfReader(const BlockSink& sink) : sink_(sink) {}

  /// Returns whether it has anything on it.
  bool readPage(const poppler::page& page, std::size_t number) {
    const std::vector<Word> words = wordsOn(page);
    std::vector<PageTable> tables = findTables(words);
    is_on_new_page_ = true;
    const bool scanned = tables.empty() && looksScanned(page, words);
    if (scanned) {
      sink_(Warning{"it is a scan or a picture, whose words are not read; ocrmypdf adds them",
                    number});
    }
    if (!tables.empty()) {
      readAround(words, tables);
    } else if (!words.empty()) {
      // Poppler's own text joins hyphenated words, and turns round lines that run to the left.
      giveProse(utf8Of(page.text({}, poppler::page::non_raw_non_physical_layout)));
    }
    return scanned || !words.empty();
  }

 private:
  /// Each table stands where the first of its words does.
  void readAround(const std::vector<Word>& words, std::vector<PageTable>& tables) {
    std::vector<PageTable*> table_of(words.size());
    for (PageTable& table : tables) {
      for (const std::size_t word : table.words) table_of[word] = &table;
    }
    std::string prose;
    const Word* last = nullptr;
    for (std::size_t at = 0; at < words.size(); ++at) {
      if (!table_of[at]) {
        prose.append(prose.empty() ? "" : gapBetween(*last, words[at])).append(words[at].text);
        last = &words[at];
      } else if (!table_of[at]->rows.empty()) {
        giveProse(std::exchange(prose, {}));
        readTable(*table_of[at]);
        table_of[at]->rows.clear();
      }
    }
    giveProse(std::move(prose));
  }

  void giveProse(std::string text) {
    bytes_since_table_ += text.size();
    if (!text.empty()) sink_(Prose{std::move(text)});
  }

  /// Whether a table is the rest of the last one, and so need not repeat its header.
  bool runsOn(const PageTable& table) const {
    const bool is_next = bytes_since_table_ <= (is_on_new_page_ ? most_text_in_margins : 0);
    if (!is_next || last_header_.empty() ||
        !std::ranges::equal(table.columns, last_.columns, overlap))
      return false;
    const formats::Cells& first = table.rows.front();
    const auto is_alike = [](const Cell& one, const Cell& other) {
      return one.text.empty() || other.text.empty() || holdsValue(one) == holdsValue(other);
    };
    const bool has_years = std::ranges::any_of(first, formats::holdsValue) && mayBeHeader(first);
    return std::ranges::equal(first, last_.rows.back(), is_alike) &&
           (!has_years || mayBeHeader(last_.rows.back()));
  }

  void readTable(const PageTable& table) {
    const bool runs_on = runsOn(table);
    last_ = {table.columns, {table.rows.back()}};
    bytes_since_table_ = 0;
    is_on_new_page_ = false;
    std::vector<formats::Cells> rows = table.rows;
    if (runs_on) rows.insert(rows.begin(), last_header_);
    const BlockSink noting = [&](Block block) {
      if (const auto* head = std::get_if<formats::Table>(&block)) {
        last_header_.clear();
        for (const auto& column : head->columns) last_header_.push_back({labelOf(column)});
      }
      sink_(std::move(block));
    };
    formats::TableFinder finder(noting, {}, runs_on ? std::optional(1) : std::nullopt);
    for (std::size_t number = 0; formats::Cells & row : rows)
      finder.add({++number, std::move(row)});
    finder.finish();
  }

  const BlockSink& sink_;
  PageTable last_;  // with only its last row
  formats::Cells last_header_;
  bool is_on_new_page_ = false;  // since that table
  std::size_t bytes_since_table_ = 0;
};

}  // namespace

void readPdf(const Input& input, const BlockSink& sink) {
  const auto pdf = openPdf(input.bytes);
  const std::string title = utf8Of(pdf->get_title());
  PdfReader reader(sink);
  bool has_content = input.pages_done > 0;
  for (std::size_t number = input.pages_done + 1; std::cmp_less_equal(number, pdf->pages());
       ++number) {
    const std::unique_ptr<poppler::page> page(pdf->create_page(static_cast<int>(number - 1)));
    if (!page) throw Unreadable(fmt::format("it is damaged from page {} on", number));
    sink(Document{.place = fmt::format("page={}", number), .title = title, .page = number});
    has_content |= reader.readPage(*page, number);
  }
  if (!has_content) throw Unreadable("it holds no text");
}

}  // namespace mortise::readers
