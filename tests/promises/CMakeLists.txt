# What v1/ holds stands for users' code and data, and is never edited: see docs/compatibility.md.

# A plugin and a program as they were built then, against the headers of version 1.
set(folder ${CMAKE_CURRENT_BINARY_DIR}/plugins/elder)
add_library(elder MODULE v1/c/plugin/plugin.c)
set_target_properties(elder PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
target_include_directories(elder PRIVATE v1/include)
configure_file(v1/c/plugin/plugin.toml ${folder}/plugin.toml COPYONLY)

add_executable(elder_program v1/c/program.c)
target_include_directories(elder_program BEFORE PRIVATE v1/include)
target_link_libraries(elder_program PRIVATE Mortise::host)

# Sources of version 1, which must still compile against today's headers.
add_library(elder_sources OBJECT v1/c/plugin/plugin.c v1/c/program.c)
set_target_properties(elder_sources PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(elder_sources PRIVATE Mortise::host_cpp)
mortise_add_plugin(elder_cpp MANIFEST v1/cpp/plugin.toml SOURCES v1/cpp/plugin.cpp)

# The linter's rules may change, and these files may not.
set_target_properties(elder elder_program elder_cpp PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

mortise_add_test(
  promises
  LINKS mortise_test_database SQLite::SQLite3
  NEEDS elder elder_cpp elder_program elder_sources mortise_product
  SOURCES code_test.cpp names_test.cpp stores_test.cpp)
