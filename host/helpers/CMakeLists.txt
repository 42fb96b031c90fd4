# Programs that the host starts for a library which most runs never need, so that none pays to load
# it. They come with mortise-worker, beside which the host looks for them.
function(mortise_add_helper name)
  add_executable(mortise-${name} ${name}.cpp)
  target_link_libraries(mortise-${name} PRIVATE mortise_base ${ARGN})
  target_include_directories(mortise-${name} PRIVATE ..)
  target_link_options(mortise-${name} PRIVATE LINKER:--as-needed)
  target_precompile_headers(mortise-${name} REUSE_FROM mortise_host_headers)
  set_target_properties(mortise-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                   ${PROJECT_BINARY_DIR}/lib/mortise)
  add_dependencies(mortise-worker mortise-${name})
  install(TARGETS mortise-${name} RUNTIME DESTINATION lib/mortise COMPONENT runtime)
endfunction()

if(MORTISE_HAS_PACKAGES)
  mortise_add_helper(archive PkgConfig::archive)
endif()
if(MORTISE_HAS_YAML)
  mortise_add_helper(yaml mortise_yaml)
endif()
