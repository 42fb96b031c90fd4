cmake_minimum_required(VERSION 3.25)
project(
  Mortise
  VERSION 0.1.0
  DESCRIPTION "A native host for LLM agents"
  LANGUAGES C CXX)

option(MORTISE_BUILD_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)
include(cmake/Sanitizers.cmake)

add_subdirectory(sdk)
add_subdirectory(lib)
add_subdirectory(host)
add_subdirectory(plugins)
include(cmake/Install.cmake)

# docs/serving.md begins with this example, so it must be there after the quickstart's build.
if(MORTISE_HAS_CLI AND (PROJECT_IS_TOP_LEVEL OR MORTISE_BUILD_TESTS))
  add_subdirectory(examples/support/shop)
  add_dependencies(mortise_product shop_plugin)
endif()

if(MORTISE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()

if(MORTISE_BUILD_FUZZERS) # by the preset `fuzz`, in place of the tests
  add_subdirectory(tests/fuzz)
endif()
