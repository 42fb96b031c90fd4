mortise_add_test(
  loader
  LINKS mortise_agent_fixture PkgConfig::seccomp
  NEEDS dates_plugin puppet_plugin wrong_abi no_entry missing_symbol
  UNSANITIZED WorkerTest.MemoryIsLimited # shadow memory is over any limit
  SOURCES instance_test.cpp package_test.cpp recipe_test.cpp worker_test.cpp)

# Libraries that are no plugins for this host, each for its own reason.
foreach(fault wrong_abi no_entry missing_symbol crash_at_load missing_library)
  add_library(${fault} MODULE broken_library.c)
  target_link_libraries(${fault} PRIVATE Mortise::abi)
  target_compile_definitions(${fault} PRIVATE FAULT_${fault})
endforeach()

# With no RPATH, these are not found when missing_library is loaded.
foreach(absent absent_a absent_b)
  add_library(${absent} SHARED broken_library.c)
  target_link_libraries(${absent} PRIVATE Mortise::abi)
endforeach()
target_link_libraries(missing_library PRIVATE -Wl,--no-as-needed absent_a absent_b)
set_target_properties(missing_library PROPERTIES SKIP_BUILD_RPATH ON)
