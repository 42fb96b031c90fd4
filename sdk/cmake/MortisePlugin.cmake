include_guard(GLOBAL)

# mortise_add_plugin(TARGET [MANIFEST plugin.toml] [OUTPUT_DIRECTORY dir] [FILES file-or-folder...]
#                    [SHARED_RUNTIME] SOURCES file...)
#
# Builds a plugin's folder: lib<library>.so, plugin.toml and the FILES, which keep their paths from
# the manifest's folder. It is <name>/ in the current build directory, unless OUTPUT_DIRECTORY says
# otherwise. C++ sources include "<name>.gen.hpp" and C sources "<name>.gen.h".
#
# A C++ plugin carries its own C++ runtime, so that it loads into a host from an older compiler.
# SHARED_RUNTIME uses the host's, which is smaller and right when one compiler builds both.
function(mortise_add_plugin target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SHARED_RUNTIME" "MANIFEST;OUTPUT_DIRECTORY" "FILES;SOURCES")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "mortise_add_plugin(${target}): list the source files after SOURCES")
  endif()
  if(NOT arg_MANIFEST)
    set(arg_MANIFEST plugin.toml)
  endif()
  cmake_path(ABSOLUTE_PATH arg_MANIFEST NORMALIZE OUTPUT_VARIABLE manifest)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${manifest}")
  _mortise_read_key("${manifest}" name name)
  _mortise_read_key("${manifest}" library library)
  if(NOT arg_OUTPUT_DIRECTORY)
    set(arg_OUTPUT_DIRECTORY "${name}")
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIRECTORY BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
             OUTPUT_VARIABLE folder)

  add_library(${target} MODULE ${arg_SOURCES})
  set_target_properties(
    ${target}
    PROPERTIES PREFIX lib
               OUTPUT_NAME "${library}"
               LIBRARY_OUTPUT_DIRECTORY "$<1:${folder}>" # the same for every configuration
               DEFINE_SYMBOL ""
               C_VISIBILITY_PRESET hidden
               CXX_VISIBILITY_PRESET hidden
               VISIBILITY_INLINES_HIDDEN ON)
  _mortise_link_plugin(${target})

  if(arg_SOURCES MATCHES "\\.c(;|$)")
    _mortise_generate(${target} "${manifest}" "${name}.gen.h")
    target_link_libraries(${target} PRIVATE Mortise::abi)
  endif()
  if(arg_SOURCES MATCHES "\\.(cc|cpp|cxx|c\\+\\+|C)(;|$)")
    _mortise_generate(${target} "${manifest}" "${name}.gen.hpp")
    target_link_libraries(${target} PRIVATE Mortise::plugin)
    if(NOT arg_SHARED_RUNTIME)
      target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc)
    endif()
  endif()

  _mortise_copy(${target} "${manifest}" "${folder}/plugin.toml")
  cmake_path(GET manifest PARENT_PATH source_folder)
  foreach(entry IN LISTS arg_FILES)
    _mortise_copy_entry(${target} "${entry}" "${source_folder}" "${folder}")
  endforeach()
endfunction()

# mortise_add_plugin_test(TARGET PLUGIN target SOURCES file...)
#
# Builds a program that may use testing.hpp, and adds it to CTest. The macro MORTISE_PLUGIN_FOLDER
# is the folder that the plugin was built into.
function(mortise_add_plugin_test target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PLUGIN" "SOURCES")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_PLUGIN OR NOT arg_SOURCES)
    message(FATAL_ERROR "mortise_add_plugin_test(${target}) needs a PLUGIN and SOURCES")
  endif()
  add_executable(${target} ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE Mortise::host_cpp)
  target_compile_definitions(${target}
                             PRIVATE "MORTISE_PLUGIN_FOLDER=\"$<TARGET_FILE_DIR:${arg_PLUGIN}>\"")
  add_dependencies(${target} ${arg_PLUGIN})
  add_test(NAME ${target} COMMAND ${target})
endfunction()

# mortise_add_command_test(NAME PRINTS regex ARGUMENTS word...)
#
# Adds a test that runs the mortise program, with its store in memory. It needs no compiler.
function(mortise_add_command_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PRINTS" "ARGUMENTS")
  if(arg_UNPARSED_ARGUMENTS OR NOT DEFINED arg_PRINTS OR NOT arg_ARGUMENTS)
    message(FATAL_ERROR "mortise_add_command_test(${name}) needs PRINTS and ARGUMENTS")
  endif()
  add_test(NAME ${name} COMMAND Mortise::cli ${arg_ARGUMENTS})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${arg_PRINTS}"
                                          ENVIRONMENT MORTISE_STORE=memory)
endfunction()

# File names are needed before mortise-gen is built, so these two keys are read here.
function(_mortise_read_key manifest key result)
  set(pattern "^[ \t]*${key}[ \t]*=[ \t]*[\"']([^\"']+)[\"']")
  file(STRINGS "${manifest}" line REGEX "${pattern}" LIMIT_COUNT 1 ENCODING UTF-8)
  if(NOT line MATCHES "${pattern}")
    message(FATAL_ERROR "${manifest}: [plugin] needs a line ${key} = \"...\"")
  endif()
  set(${result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

function(_mortise_link_plugin target)
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.version")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${script}")
  target_compile_options(${target} PRIVATE -ffunction-sections -fdata-sections)
  target_link_options(
    ${target} PRIVATE "LINKER:--version-script=${script}"
    LINKER:--gc-sections LINKER:--as-needed
    LINKER:-z,now LINKER:-z,nodelete)
  # Clang leaves a sanitizer's functions for the program to define.
  if(NOT "${CMAKE_C_FLAGS} ${CMAKE_CXX_FLAGS}" MATCHES "-fsanitize=")
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
endfunction()

# mortise-gen leaves an unchanged header alone, so a stamp records that it ran.
function(_mortise_generate target manifest header_name)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.gen")
  set(header "${folder}/${header_name}")
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(
    OUTPUT "${header}.stamp"
    BYPRODUCTS "${header}"
    COMMAND Mortise::gen "${manifest}" "${header}"
    COMMAND "${CMAKE_COMMAND}" -E touch "${header}.stamp"
    DEPENDS Mortise::gen "${manifest}"
    COMMENT "Generating ${header_name}"
    VERBATIM)
  target_sources(${target} PRIVATE "${header}.stamp")
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()

function(_mortise_copy_entry target entry source_folder folder)
  cmake_path(ABSOLUTE_PATH entry BASE_DIRECTORY "${source_folder}" NORMALIZE OUTPUT_VARIABLE files)
  cmake_path(IS_PREFIX source_folder "${files}" inside)
  if(NOT inside)
    message(FATAL_ERROR "mortise_add_plugin(${target}): ${entry} is not in ${source_folder}")
  endif()
  if(IS_DIRECTORY "${files}")
    file(GLOB_RECURSE files CONFIGURE_DEPENDS "${files}/*")
  endif()
  foreach(file IN LISTS files)
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${source_folder}" OUTPUT_VARIABLE relative)
    _mortise_copy(${target} "${file}" "${folder}/${relative}")
  endforeach()
endfunction()

function(_mortise_copy target from to)
  if(from PATH_EQUAL to)
    return()
  endif()
  add_custom_command(
    OUTPUT "${to}"
    COMMAND "${CMAKE_COMMAND}" -E copy "${from}" "${to}"
    DEPENDS "${from}"
    VERBATIM)
  target_sources(${target} PRIVATE "${to}")
  set_source_files_properties("${to}" PROPERTIES HEADER_FILE_ONLY ON) # whatever it is, not compiled
endfunction()
