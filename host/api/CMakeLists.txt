mortise_add_layer(
  api
  USES run
  SOURCES callback.cpp
          host.cpp
          mailbox.cpp
          program_callbacks.cpp)

add_library(libmortise SHARED exports.cpp)
add_library(Mortise::host ALIAS libmortise)
target_link_libraries(libmortise PUBLIC mortise_abi PRIVATE mortise_api)
target_precompile_headers(libmortise REUSE_FROM mortise_host_headers)
set_target_properties(
  libmortise
  PROPERTIES OUTPUT_NAME mortise
             SOVERSION 1 # of the C API, which only grows
             DEFINE_SYMBOL ""
             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
             LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.version)

# The host's threads are never joined, so its code must stay loaded.
target_link_options(
  libmortise PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.version"
  LINKER:--as-needed LINKER:-z,nodelete)
