#include "support/office_files.hpp"

#include <memory>

#include <fmt/format.h>
#include <zip.h>

namespace mortise::test {
namespace {

/// The id of each is its type.
std::string linksTo(const ZipParts& types_and_targets) {
  std::string xml = "<Relationships>";
  for (const auto& [type, target] : types_and_targets) {
    xml += fmt::format("<Relationship Id='{0}' Type='x/{0}' Target='{1}'/>", type, target);
  }
  return xml + "</Relationships>";
}

std::string element(std::string_view name, std::string_view content) {
  return fmt::format("<{0} xmlns:r='urn:r'>{1}</{0}>", name, content);
}

}  // namespace

std::string zipOf(const ZipParts& parts) {
  const std::unique_ptr<zip_source_t, decltype(&zip_source_free)> bytes(
      zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
  zip_source_keep(bytes.get());
  zip_t* archive = zip_open_from_source(bytes.get(), ZIP_TRUNCATE, nullptr);
  for (const auto& [name, content] : parts) {
    const zip_int64_t index = zip_file_add(
        archive, name.c_str(), zip_source_buffer(archive, content.data(), content.size(), 0), 0);
    zip_set_file_compression(archive, static_cast<zip_uint64_t>(index), ZIP_CM_STORE, 0);
  }
  zip_close(archive);

  zip_stat_t facts;
  zip_source_stat(bytes.get(), &facts);
  std::string zipped(facts.size, '\0');
  zip_source_open(bytes.get());
  zip_source_read(bytes.get(), zipped.data(), zipped.size());
  zip_source_close(bytes.get());
  return zipped;
}

std::string docxOf(std::string_view body, std::string_view more) {
  return zipOf({{"_rels/.rels", linksTo({{"officeDocument", "w/main.xml"}})},
                {"w/_rels/main.xml.rels", linksTo({{"styles", "more.xml"},
                                                   {"numbering", "/w/more.xml"},
                                                   {"footnotes", "../w/more.xml"}})},
                {"w/main.xml", element("document", element("body", body))},
                {"w/more.xml", element("more", more)}});
}

std::string xlsxOf(std::string_view sheet, std::string_view more, bool from_1904) {
  const std::string book = fmt::format(
      "<workbookPr date1904='{}'/><sheets><sheet name='One' r:id='sheet'/></sheets>", from_1904);
  return zipOf(
      {{"_rels/.rels", linksTo({{"officeDocument", "main.xml"}})},
       {"_rels/main.xml.rels",
        linksTo({{"sheet", "one.xml"}, {"styles", "more.xml"}, {"sharedStrings", "more.xml"}})},
       {"main.xml", element("workbook", book)},
       {"one.xml", element("worksheet", sheet)},
       {"more.xml", element("more", more)}});
}

std::string pptxOf(std::string_view shapes, std::string_view notes) {
  return zipOf(
      {{"_rels/.rels", linksTo({{"officeDocument", "main.xml"}})},
       {"_rels/main.xml.rels", linksTo({{"slide", "one.xml"}})},
       {"_rels/one.xml.rels", linksTo({{"notesSlide", "more.xml"}})},
       {"main.xml", element("presentation", "<sldIdLst><sldId id='1' r:id='slide'/></sldIdLst>")},
       {"one.xml", element("sld", element("spTree", shapes))},
       {"more.xml", element("notes", notes)}});
}

std::string odfOf(std::string_view type, std::string_view body, std::string_view styles) {
  const std::string content =
      element("automatic-styles", styles) + element("body", element(type, body));
  return zipOf({{"mimetype", fmt::format("application/vnd.oasis.opendocument.{}", type)},
                {"content.xml", element("document-content", content)}});
}

// It has no table of its objects' places, which a reader then works out.
std::string pdfOfStreams(const std::vector<std::string>& pages) {
  std::string objects;
  std::string kids;
  for (int number = 3; const std::string& content : pages) {
    objects += fmt::format(
        "{} 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents {} 0 R/Resources"
        "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"
        "/T<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>>> endobj\n"
        "{} 0 obj <</Length {}>> stream\n{}\nendstream endobj\n",
        number, number + 1, number + 1, content.size(), content);
    kids += fmt::format("{} 0 R ", number);
    number += 2;
  }
  return fmt::format(
      "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n"
      "2 0 obj <</Type/Pages/Kids[{}]/Count {}>> endobj\n{}trailer <</Root 1 0 R>>\n%%EOF\n",
      kids, pages.size(), objects);
}

std::string pdfOf(const std::vector<std::string>& pages) {
  std::vector<std::string> streams;
  streams.reserve(pages.size());
  for (const std::string& text : pages)
    streams.push_back("BT /F 12 Tf 20 100 Td (" + text + ") Tj ET");
  return pdfOfStreams(streams);
}

}  // namespace mortise::test
