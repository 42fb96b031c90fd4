#include "readers/readers.hpp"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "formats/encoding.hpp"
#include "formats/markdown.hpp"
#include "formats/plain.hpp"
#include "readers/html.hpp"

namespace mortise::readers {
namespace {

void readPage(const Input& input, const BlockSink& sink) {
  if (formats::isBinary(input.bytes) &&
      input.bytes.find('<') != input.bytes.find_first_not_of(" \t\r\n")) {
    throw Unreadable("it is not text");
  }
  std::string_view charset = input.charset;
  if (charset.empty() && declaredCharset(input.bytes).empty()) charset = input.encoding;
  const Page page = readHtml(input.bytes, charset);
  sink(Document{.title = page.title});
  formats::readMarkdown(page.text, sink);
}

}  // namespace

void readFile(Input input, const BlockSink& sink, [[maybe_unused]] int depth) {
  using formats::Kind;
  input.kind = formats::kindOfContents(input.bytes, input.kind);
  if (formats::isPlain(input.kind)) {
    formats::readPlain(std::move(input), sink);
  } else if (input.kind == Kind::html) {
    readPage(input, sink);
#ifdef MORTISE_HAS_PDF
  } else if (input.kind == Kind::pdf) {
    readPdf(input, sink);
#endif
#ifdef MORTISE_HAS_OFFICE
  } else if (input.kind == Kind::office) {
    readOffice(input.bytes, sink);
#endif
#ifdef MORTISE_HAS_MAIL
  } else if (input.kind == Kind::mail) {
    readMail(input, sink, depth);
#endif
  } else {
    std::string feature(nameOf(input.kind));
    std::ranges::transform(feature, feature.begin(),
                           [](char letter) { return letter - 'a' + 'A'; });
    throw Unreadable(
        fmt::format("this build cannot read it; build Mortise with -DMORTISE_WITH_{}=ON", feature));
  }
}

}  // namespace mortise::readers
