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
          update.cpp)
target_link_libraries(documents_plugin PRIVATE mortise_plugin_common fmt::fmt-header-only
                                               PkgConfig::utf8proc ${MORTISE_STEMMER})
