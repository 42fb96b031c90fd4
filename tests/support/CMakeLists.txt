# The benchmarks use this too, so it needs no GoogleTest.
add_library(mortise_test_files STATIC files.cpp)
target_include_directories(mortise_test_files PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(mortise_test_files PUBLIC mortise_base)
target_compile_definitions(mortise_test_files PRIVATE MORTISE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                      MORTISE_BUILD_DIR="${PROJECT_BINARY_DIR}")

add_library(mortise_test_office STATIC office_files.cpp)
target_include_directories(mortise_test_office PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(mortise_test_office PRIVATE fmt::fmt PkgConfig::zip)

add_library(mortise_test_support STATIC http_server.cpp model_server.cpp program.cpp)
target_link_libraries(mortise_test_support PUBLIC mortise_test_files GTest::gmock)
target_precompile_headers(mortise_test_support REUSE_FROM mortise_test_headers)

# Debian keeps PostgreSQL's server programs off the PATH.
file(GLOB postgres_folders /usr/lib/postgresql/*/bin)
find_path(MORTISE_POSTGRES_BIN initdb HINTS ${postgres_folders} ENV PATH REQUIRED)
add_library(mortise_test_database STATIC database.cpp)
target_link_libraries(mortise_test_database PUBLIC mortise_test_support)
target_precompile_headers(mortise_test_database REUSE_FROM mortise_test_headers)
set_source_files_properties(database.cpp PROPERTIES COMPILE_DEFINITIONS
                                                    MORTISE_POSTGRES_BIN="${MORTISE_POSTGRES_BIN}")

# For tests of whole agents, in this process or through the command line.
add_library(mortise_agent_fixture STATIC agent_fixture.cpp)
target_link_libraries(mortise_agent_fixture PUBLIC mortise_run mortise_test_support)
target_precompile_headers(mortise_agent_fixture REUSE_FROM mortise_test_headers)
add_dependencies(mortise_agent_fixture mortise-worker probe_plugin tools_plugin direct_plugin)
