// Small office files and PDFs, for what the real ones in tests/files/ do not have.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace mortise::test {

/// Names and contents.
using ZipParts = std::vector<std::pair<std::string, std::string>>;

std::string zipOf(const ZipParts& parts);

// These take the XML inside a file's main elements, and of a second part that it links to. It needs
// no namespaces, but `r:` is declared.

/// `more` is the styles, the numbering and the footnotes at once.
std::string docxOf(std::string_view body, std::string_view more = {});

/// `more` is the styles and the shared strings at once.
std::string xlsxOf(std::string_view sheet, std::string_view more = {}, bool from_1904 = false);

std::string pptxOf(std::string_view shapes, std::string_view notes = {});

/// `type` is "text" or "spreadsheet".
std::string odfOf(std::string_view type, std::string_view body, std::string_view styles = {});

/// Each page is a stream of drawing commands, with the fonts /F and, as on a typewriter, /T.
std::string pdfOfStreams(const std::vector<std::string>& pages);

/// Each page has one line.
std::string pdfOf(const std::vector<std::string>& pages);

}  // namespace mortise::test
