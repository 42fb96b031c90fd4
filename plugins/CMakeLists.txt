# mortise_add_own_plugin(NAME FOLDER [FILES file-or-folder...] SOURCES file...)
#
# Makes the target NAME_plugin, which builds FOLDER/NAME/ in the build tree. The C++ plugins of
# this tree share the SDK's precompiled header.
function(mortise_add_own_plugin name folder)
  mortise_add_plugin(${name}_plugin SHARED_RUNTIME
                     OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}/${name} ${ARGN})
  if(ARGN MATCHES "\\.cpp(;|$)")
    target_precompile_headers(${name}_plugin REUSE_FROM mortise_plugin)
  endif()
endfunction()

# mortise_bundle_plugin(NAME [FILES file-or-folder...] SOURCES file...)
#
# The target `plugins` builds all that are bundled.
add_custom_target(plugins)
function(mortise_bundle_plugin name)
  mortise_add_own_plugin(${name} lib/mortise/plugins ${ARGN})
  add_dependencies(plugins ${name}_plugin)
  set(folder lib/mortise/plugins/${name})
  install(TARGETS ${name}_plugin LIBRARY DESTINATION ${folder} COMPONENT runtime)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/${folder}/ DESTINATION ${folder} COMPONENT runtime
          PATTERN *.so EXCLUDE)
endfunction()

add_subdirectory(common)

add_subdirectory(policies/mask)
add_subdirectory(retrievers/memory)
add_subdirectory(retrievers/wikipedia)
add_subdirectory(strategies/branch)
add_subdirectory(strategies/cot)
add_subdirectory(strategies/direct)
add_subdirectory(strategies/plan)
add_subdirectory(strategies/rag)
add_subdirectory(strategies/react)
add_subdirectory(strategies/reflect)
add_subdirectory(strategies/router)
add_subdirectory(strategies/self-ask)
add_subdirectory(strategies/tools)
add_subdirectory(strategies/workflow)
add_subdirectory(tools/bank)
add_subdirectory(tools/calculator)
add_subdirectory(tools/files)
add_subdirectory(tools/places)
add_subdirectory(tools/sql)
add_subdirectory(tools/thermostat)
add_subdirectory(tools/weather)

if(MORTISE_HAS_CLOCK)
  add_subdirectory(tools/clock)
endif()
if(MORTISE_HAS_DOCUMENTS)
  add_subdirectory(retrievers/documents)
endif()
if(MORTISE_HAS_HTML)
  add_subdirectory(retrievers/web)
  add_subdirectory(tools/fetch)
endif()
