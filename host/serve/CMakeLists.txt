mortise_add_layer(
  serve
  USES mcp
  LINKS OpenSSL::Crypto
  SOURCES backend.cpp
          events/feed.cpp
          events/follower.cpp
          http/access.cpp
          http/connection.cpp
          http/encoding.cpp
          http/http.cpp
          maintenance.cpp
          request_places.cpp
          routes/call.cpp
          routes/chat.cpp
          routes/chat_match.cpp
          routes/chat_routes.cpp
          routes/console_routes.cpp
          routes/list_routes.cpp
          routes/mcp_route.cpp
          routes/openapi.cpp
          routes/routes.cpp
          routes/run_routes.cpp
          routes/service_routes.cpp
          routes/shapes.cpp
          routes/tries.cpp
          service.cpp
          service_config.cpp
          telemetry/json_log.cpp
          telemetry/metrics.cpp
          telemetry/monitor.cpp
          telemetry/otlp.cpp
          telemetry/outbox.cpp
          telemetry/run_trace.cpp
          telemetry/tracer.cpp
          webhook.cpp)

# The console's files become strings in a header, which is made again when one of them changes.
file(GLOB console_paths CONFIGURE_DEPENDS console/*)
find_file(
  MORTISE_MARKED_JS marked.umd.js
  PATHS ${CMAKE_PREFIX_PATH} ${CMAKE_SYSTEM_PREFIX_PATH}
  PATH_SUFFIXES share/javascript/marked share/nodejs/marked/lib lib/node_modules/marked/lib
  DOC "The UMD build of marked, which reads Markdown for the console (Debian: libjs-marked)"
  REQUIRED)
list(APPEND console_paths ${MORTISE_MARKED_JS})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${console_paths})
foreach(path IN LISTS console_paths)
  cmake_path(GET path FILENAME name)
  if(path STREQUAL MORTISE_MARKED_JS)
    set(name marked.js)
  endif()
  file(READ ${path} text)
  string(APPEND console_files "ConsoleFile{\"${name}\", R\"console(${text})console\"},\n")
endforeach()
configure_file(console_files.hpp.in console_files.hpp @ONLY)
# marked is longer than the 64 KB that the standard promises for a string, which Clang points out.
set_source_files_properties(
  routes/console_routes.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}
                                       COMPILE_OPTIONS -Wno-overlength-strings)
target_include_directories(mortise_serve SYSTEM PRIVATE ${MORTISE_PROTOZERO_DIR})

# GCC warns that ThreadSanitizer does not follow the fences in Asio. Its queues also take a mutex.
target_compile_options(mortise_serve PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
