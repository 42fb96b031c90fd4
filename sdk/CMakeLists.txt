set(CMAKE_UNITY_BUILD OFF) # so that a plugin links only the files that it uses

# plugin.h, which is all that a plugin in C needs.
add_library(mortise_abi INTERFACE)
add_library(Mortise::abi ALIAS mortise_abi)
target_include_directories(mortise_abi INTERFACE include)

# What a C++ plugin compiles in. The host uses its JSON and text functions too.
add_library(
  mortise_sdk STATIC
  src/json/boost_json.cpp
  src/json/json.cpp
  src/json/json_parse.cpp
  src/json/json_write.cpp
  src/text/base64.cpp
  src/text/suggest.cpp
  src/text/text.cpp
  src/text/text_file.cpp)
add_library(Mortise::sdk ALIAS mortise_sdk)
target_compile_features(mortise_sdk PUBLIC cxx_std_20)
target_link_libraries(mortise_sdk PUBLIC mortise_abi Boost::headers)

# The rest of it: plugin.hpp and language.hpp.
add_library(
  mortise_plugin STATIC
  src/context.cpp
  src/convert.cpp
  src/describe.cpp
  src/entry.cpp
  src/graph.cpp
  src/graph_check.cpp
  src/text/markers.cpp
  src/prompts.cpp
  src/text/ranking.cpp
  src/text/relevance.cpp
  src/request.cpp
  src/result.cpp
  src/text/sentences.cpp
  src/strategy.cpp
  src/text/words.cpp)
add_library(Mortise::plugin ALIAS mortise_plugin)
target_link_libraries(mortise_plugin PUBLIC mortise_sdk)
target_precompile_headers(mortise_plugin PRIVATE <mortise/plugin.hpp>)

# host.hpp and testing.hpp, for programs that link libmortise.
add_library(mortise_host_cpp STATIC src/host.cpp src/testing.cpp)
add_library(Mortise::host_cpp ALIAS mortise_host_cpp)
target_link_libraries(mortise_host_cpp PUBLIC mortise_plugin Mortise::host)

# These let the linker drop what a plugin does not use.
target_compile_options(mortise_sdk PRIVATE -ffunction-sections -fdata-sections)
target_compile_options(mortise_plugin PRIVATE -ffunction-sections -fdata-sections)

include(cmake/MortisePlugin.cmake)
