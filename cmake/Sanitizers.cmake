# In a build with -fsanitize, a report from any process fails the run of the tests, even if nobody
# reads that process's stderr or its exit status: each goes to a file, which CTest looks for at the
# end. The settings are compiled in, since a worker does not inherit the environment.

if(NOT MORTISE_BUILD_TESTS OR NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=([a-z,]+)")
  return()
endif()
string(REPLACE "," ";" MORTISE_SANITIZERS ${CMAKE_MATCH_1})

set(reports ${PROJECT_BINARY_DIR}/sanitizer-reports)
string(JOIN ":" MORTISE_SANITIZER_OPTIONS
       "log_path='${reports}/report'" log_exe_name=1 print_cmdline=1 print_stacktrace=1
       print_summary=1 # beside ASan, GCC's UBSan writes only its summary to the file
       handle_segv=0 # the tests crash plugins on purpose, and expect to hear of the signal
       detect_stack_use_after_return=1 check_initialization_order=1)

add_library(mortise_sanitizer_options OBJECT tests/support/sanitizer_options.c)
target_compile_definitions(mortise_sanitizer_options
                           PRIVATE MORTISE_SANITIZER_OPTIONS="${MORTISE_SANITIZER_OPTIONS}")
target_compile_options(mortise_sanitizer_options PRIVATE -fno-sanitize=all) # it runs before they do
link_libraries($<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:mortise_sanitizer_options>)

file(CONFIGURE OUTPUT CTestCustom.cmake CONTENT [[
set(CTEST_CUSTOM_PRE_TEST "\"${CMAKE_COMMAND}\" -E rm -rf \"${reports}\"")
set(CTEST_CUSTOM_POST_TEST "\"${PROJECT_SOURCE_DIR}/tests/support/no-reports\" \"${reports}\"")
]])

# mortise_preload_sanitizer(TEST)
#
# For a test whose program is not ours and loads libmortise. ASan and TSan must be loaded first, and
# what that program leaks is its own affair.
function(mortise_preload_sanitizer test)
  if(address IN_LIST MORTISE_SANITIZERS)
    set(runtime libasan.so)
  elseif(thread IN_LIST MORTISE_SANITIZERS)
    set(runtime libtsan.so)
  else()
    return()
  endif()
  # The runtime looks for the C++ library's `throw` as it starts.
  foreach(library ${runtime} libstdc++.so)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library}
                    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
    string(APPEND preload "${path}:")
  endforeach()
  set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT LD_PRELOAD=${preload}
               ASAN_OPTIONS=${MORTISE_SANITIZER_OPTIONS}:detect_leaks=0
               UBSAN_OPTIONS=${MORTISE_SANITIZER_OPTIONS} TSAN_OPTIONS=${MORTISE_SANITIZER_OPTIONS})
endfunction()
