#include <memory>
#include <mutex>

#include <fmt/format.h>
#include <poppler-document.h>
#include <poppler-page.h>

#include <mortise/text.hpp>

#include "readers.hpp"

namespace mortise::documents {
namespace {

std::string textOf(const poppler::ustring& text) {
  const poppler::byte_array bytes = text.to_utf8();
  return std::string(trim(mendUtf8({bytes.data(), bytes.size()})));
}

std::unique_ptr<poppler::document> openPdf(std::string_view bytes) {
  // Poppler would print its complaints, without the file's name.
  static std::once_flag silenced;
  std::call_once(silenced, [] {
    poppler::set_debug_error_function([](const std::string& /*message*/, void* /*data*/) {},
                                      nullptr);
  });
  std::unique_ptr<poppler::document> pdf(
      poppler::document::load_from_raw_data(bytes.data(), static_cast<int>(bytes.size())));
  if (!pdf) throw Unreadable("it is damaged, or is no PDF");
  if (pdf->is_locked()) throw Unreadable("it needs a password");
  return pdf;
}

}  // namespace

std::string readPdf(std::string_view bytes, const DocumentSink& sink) {
  const auto pdf = openPdf(bytes);
  const std::string title = textOf(pdf->get_title());
  bool has_text = false;
  for (int index = 0; index < pdf->pages(); ++index) {
    const std::unique_ptr<poppler::page> page(pdf->create_page(index));
    if (!page) return fmt::format("skipped from page {} on: it is damaged", index + 1);
    // This layout is the order of reading, so that columns do not interleave.
    const std::string text = textOf(page->text({}, poppler::page::non_raw_non_physical_layout));
    if (text.empty()) continue;
    has_text = true;
    sink({.place = fmt::format("page={}", index + 1), .title = title, .text = text});
  }
  if (!has_text) throw Unreadable("it holds no text; if it is a scan, run OCR on it");
  return {};
}

}  // namespace mortise::documents
