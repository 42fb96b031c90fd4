# Loading the shared spdlog would add a twentieth to every start, and one file uses it.
mortise_add_layer(
  base
  LINKS mortise_plugin spdlog::spdlog_header_only Threads::Threads
  SOURCES base64.cpp
          cancellation.cpp
          chore.cpp
          diagnostics.cpp
          error.cpp
          file.cpp
          log.cpp
          numerals.cpp
          percent.cpp
          process.cpp
          random.cpp
          stream.cpp
          threads.cpp
          units.cpp
          version.cpp)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS
                                                   MORTISE_VERSION="${PROJECT_VERSION}")
