// Stands in for pdf.cpp in a build without Poppler.
#include "readers.hpp"

namespace mortise::documents {

std::string readPdf(std::string_view /*bytes*/, const DocumentSink& /*sink*/) {
  throw Unreadable("this build cannot read PDF; build Mortise with -DMORTISE_WITH_PDF=ON");
}

}  // namespace mortise::documents
