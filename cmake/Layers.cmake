# mortise_add_layer(NAME [USES layer...] [LINKS library...] SOURCES file...)
#
# Makes the current folder of host/ or lib/ the library mortise_NAME. It may include only from itself and
# from what it USES, directly or not. The libraries that it LINKS stay private to it.
function(mortise_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LINKS;SOURCES")
  add_library(mortise_${name} STATIC ${arg_SOURCES})
  target_include_directories(mortise_${name} PUBLIC ..)
  target_link_libraries(mortise_${name} PUBLIC mortise_sdk fmt::fmt PRIVATE ${arg_LINKS})
  target_precompile_headers(mortise_${name} REUSE_FROM mortise_host_headers)

  set(visible ${name})
  foreach(layer IN LISTS arg_USES)
    target_link_libraries(mortise_${name} PUBLIC mortise_${layer})
    get_target_property(below mortise_${layer} MORTISE_VISIBLE_LAYERS)
    list(APPEND visible ${below})
  endforeach()
  set_target_properties(mortise_${name} PROPERTIES MORTISE_VISIBLE_LAYERS "${visible}")
  _mortise_check_includes(${name} "${visible}")
endfunction()

function(_mortise_check_includes name visible)
  file(GLOB_RECURSE files *.hpp *.cpp)
  foreach(file IN LISTS files)
    file(STRINGS ${file} includes REGEX "^#include \"[a-z]+/")
    list(TRANSFORM includes REPLACE "^#include \"([a-z]+)/.*" "\\1")
    list(REMOVE_ITEM includes ${visible})
    if(includes)
      message(SEND_ERROR "${file} includes from ${includes}, which the layer ${name} does not use")
    endif()
  endforeach()
endfunction()

# mortise_precompile(NAME header...)
#
# Parsing Boost.JSON and the standard library takes longer than compiling most of our files, so it
# is done once, in the target NAME, for other targets to REUSE_FROM.
function(mortise_precompile name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE Boost::headers fmt::fmt)
  target_precompile_headers(
    ${name} PRIVATE
    <algorithm> <chrono> <condition_variable> <filesystem> <functional> <map> <memory> <mutex>
    <optional> <ranges> <set> <span> <string> <thread> <unordered_map> <variant> <vector>
    <boost/describe.hpp> <boost/json/value.hpp> <fmt/format.h> ${ARGN})
endfunction()
