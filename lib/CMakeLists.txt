mortise_precompile(mortise_host_headers)

add_subdirectory(base)
add_subdirectory(formats)
add_subdirectory(sqlite)
if(MORTISE_HAS_HTML)
  add_subdirectory(readers)
endif()
