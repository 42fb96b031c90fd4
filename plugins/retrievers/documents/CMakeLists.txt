mortise_bundle_plugin(
  documents
  SOURCES analyser.cpp
          collection.cpp
          documents.cpp
          effort.cpp
          embeddings.cpp
          files.cpp
          index.cpp
          passages.cpp
          places.cpp
          ranking.cpp
          readers/csv.cpp
          readers/markdown.cpp
          readers/readers.cpp
          update.cpp)
target_link_libraries(documents_plugin PRIVATE mortise_plugin_common fmt::fmt-header-only
                                               PkgConfig::utf8proc ${MORTISE_STEMMER})

if(MORTISE_HAS_PDF)
  target_sources(documents_plugin PRIVATE readers/pdf.cpp)
  target_link_libraries(documents_plugin PRIVATE PkgConfig::poppler)
else()
  target_sources(documents_plugin PRIVATE readers/pdf_absent.cpp)
endif()
