# The only program that links Poppler, libzip and GMime, so nothing else pays to load them.
add_executable(mortise-reader main.cpp)
target_link_libraries(mortise-reader PRIVATE mortise_readers mortise_worker)
target_link_options(mortise-reader PRIVATE LINKER:--as-needed)
target_precompile_headers(mortise-reader REUSE_FROM mortise_host_headers)
set_target_properties(mortise-reader PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                ${PROJECT_BINARY_DIR}/lib/mortise)
install(TARGETS mortise-reader RUNTIME DESTINATION lib/mortise COMPONENT runtime)

# A sanitizer reserves more memory than the limit, and writes its reports to files.
if(MORTISE_SANITIZERS)
  target_compile_definitions(mortise-reader PRIVATE MORTISE_UNCONFINED)
endif()
