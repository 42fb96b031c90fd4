find_package(GTest REQUIRED CONFIG)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Benchmarks and plugins are optimised like the product. The tests are not, which halves their
# build time.
if(NOT MORTISE_SANITIZERS)
  add_subdirectory(bench)
endif()
add_subdirectory(plugins)
add_compile_options(-O0)

mortise_precompile(mortise_test_headers <gmock/gmock.h> <gtest/gtest.h>)
target_link_libraries(mortise_test_headers PRIVATE GTest::gmock)

# mortise_add_test(NAME [LINKS library...] [NEEDS target...] [UNSANITIZED filter] SOURCES file...)
#
# Builds build/tests/NAME_test, after the plugins and programs that it NEEDS when it runs. The tests
# that match the GoogleTest filter get the label `unsanitized`, which the sanitizers' presets skip.
function(mortise_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "UNSANITIZED" "LINKS;NEEDS;SOURCES")
  add_executable(${name}_test ${arg_SOURCES})
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name}_test PRIVATE ${arg_LINKS} mortise_test_support GTest::gmock_main)
  target_precompile_headers(${name}_test REUSE_FROM mortise_test_headers)
  if(arg_NEEDS)
    add_dependencies(${name}_test ${arg_NEEDS})
  endif()
  set(discovery ${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
  if(arg_UNSANITIZED)
    gtest_discover_tests(${discovery} TEST_FILTER ${arg_UNSANITIZED} PROPERTIES LABELS unsanitized)
    list(APPEND discovery TEST_FILTER -${arg_UNSANITIZED})
  endif()
  gtest_discover_tests(${discovery})
endfunction()

add_subdirectory(support)
add_subdirectory(sdk)
add_subdirectory(lib/base)
add_subdirectory(lib/formats)
add_subdirectory(host)
add_subdirectory(fuzz)
add_subdirectory(plugins/strategies)
add_subdirectory(plugins/tools)
add_subdirectory(e2e)
add_subdirectory(promises)
