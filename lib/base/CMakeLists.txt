# Loading the shared spdlog would add a twentieth to every start, and one file uses it.
mortise_add_layer(
  base
  LINKS mortise_plugin spdlog::spdlog_header_only Threads::Threads
  SOURCES concurrency/cancellation.cpp
          concurrency/periodic_task.cpp
          concurrency/threads.cpp
          diagnostics.cpp
          error.cpp
          log.cpp
          numerals.cpp
          percent.cpp
          random.cpp
          system/file.cpp
          system/process.cpp
          system/scope_files.cpp
          system/stream.cpp
          system/user_folders.cpp
          units.cpp
          version.cpp
          words.cpp)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS
                                                   MORTISE_VERSION="${PROJECT_VERSION}")
