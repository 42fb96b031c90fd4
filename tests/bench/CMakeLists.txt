# mortise_add_benchmark(NAME [NEEDS target...])
#
# Builds NAME.cpp into build/tests/bench/NAME. README.md beside this says how to run each.
function(mortise_add_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "NEEDS")
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE mortise_bench_support)
  target_precompile_headers(${name} REUSE_FROM mortise_host_headers)
  add_dependencies(${name} ${arg_NEEDS})
endfunction()

add_library(mortise_bench_support STATIC support.cpp)
target_link_libraries(mortise_bench_support PUBLIC mortise_run mortise_test_files)
target_precompile_headers(mortise_bench_support REUSE_FROM mortise_host_headers)

mortise_add_benchmark(agent_loop NEEDS adder_plugin tools_plugin)
target_link_libraries(agent_loop PRIVATE Mortise::host_cpp)
mortise_add_benchmark(long_run NEEDS adder_plugin tools_plugin)
mortise_add_benchmark(small_window NEEDS code_plugin tools_plugin)
target_link_libraries(small_window PRIVATE Mortise::host_cpp)
mortise_add_benchmark(document_search NEEDS documents_plugin tools_plugin)
mortise_add_benchmark(policy_stage NEEDS probe_plugin tools_plugin)
mortise_add_benchmark(many_tools NEEDS tools_plugin)

# A host finds mortise-worker from the folder above its own, so this one is in build/tests.
mortise_add_benchmark(gate_call NEEDS adder_plugin mortise-worker tools_plugin)
set_target_properties(gate_call PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# What `compare` and `scale` need beside the above. These programs link nothing of Mortise.
add_executable(meter meter.cpp)
add_library(floor OBJECT hosts/floor.cpp)
target_link_libraries(floor PUBLIC CURL::libcurl)
add_executable(floor_memory hosts/floor_memory.cpp)
target_link_libraries(floor_memory PRIVATE floor)
add_executable(floor_sqlite hosts/floor_sqlite.cpp)
target_link_libraries(floor_sqlite PRIVATE floor SQLite::SQLite3)
add_custom_target(benchmarks)
add_dependencies(benchmarks agent_loop floor_memory floor_sqlite meter mortise thermostat_plugin)

find_package(Python3 3.10 REQUIRED)
add_test(NAME bench.smoke COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/smoke_test.py)
set_property(TEST bench.smoke PROPERTY ENVIRONMENT MORTISE_BUILD=${PROJECT_BINARY_DIR})
set_property(TEST bench.smoke PROPERTY TIMEOUT 120)
