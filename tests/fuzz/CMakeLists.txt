if(NOT MORTISE_BUILD_FUZZERS)
  mortise_add_test(
    fuzz
    LINKS mortise_loader mortise_model mortise_plugin mortise_readers mortise_test_office
    SOURCES calls.cpp
            events.cpp
            files.cpp
            markers.cpp
            repair.cpp
            schema.cpp
            seeds_test.cpp
            signature.cpp
            worker.cpp)
  return()
endif()

# mortise_add_fuzzer(NAME LAYER [file...])
#
# Builds the program fuzz_NAME from NAME.cpp, a layer, and files that spare it a larger library.
function(mortise_add_fuzzer name layer)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  add_executable(fuzz_${name} entry.cpp ${name}.cpp ${ARGN})
  target_compile_definitions(fuzz_${name} PRIVATE MORTISE_FUZZ_TARGET=${name})
  target_link_libraries(fuzz_${name} PRIVATE mortise_${layer})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_precompile_headers(fuzz_${name} REUSE_FROM mortise_host_headers)
endfunction()

mortise_add_fuzzer(signature types)
mortise_add_fuzzer(schema types)
mortise_add_fuzzer(repair types)
mortise_add_fuzzer(events model)
mortise_add_fuzzer(calls model)
mortise_add_fuzzer(files readers tests/support/office_files.cpp)
target_include_directories(fuzz_files PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fuzz_files PRIVATE PkgConfig::zip)
mortise_add_fuzzer(markers base sdk/src/text/markers.cpp sdk/src/text/words.cpp)
mortise_add_fuzzer(worker base host/loader/outcome.cpp host/loader/worker/channel.cpp)
