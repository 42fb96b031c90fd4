mortise_add_test(quickstart LINKS mortise_agent_fixture NEEDS mortise plugins
                 SOURCES quickstart_test.cpp)

add_executable(dying_host dying_host.cpp)
target_link_libraries(dying_host PRIVATE mortise_run)
target_include_directories(dying_host PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_precompile_headers(dying_host REUSE_FROM mortise_test_headers)
target_link_libraries(dying_host PRIVATE GTest::gmock) # for the precompiled header's flags
set_target_properties(dying_host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# What the first two compile has no sanitizer, and the page on isolation caps a worker's memory. The
# rest take minutes under one.
string(JOIN : unsanitized Installed.* FromSource.* Pages/Manual.*/isolation
       */Limits.*/InputOfEmptyLines */Limits.*/ToolsOfAnMcpServer */Limits.*/Questions
       Seeds/CrashTest.*/Two Seeds/CrashTest.*/Program Seeds/CrashTest.*/SummariesAndAMessage)

mortise_add_test(
  e2e
  LINKS mortise_agent_fixture
  NEEDS dying_host mortise_product
  UNSANITIZED ${unsanitized}
  SOURCES crash_test.cpp docs_test.cpp exhaustion_test.cpp install_test.cpp limits_test.cpp
          walkthrough_test.cpp)

add_test(NAME e2e.vendors COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/vendors/run ${PROJECT_BINARY_DIR})
# Its Python loads libmortise with no sanitizer's runtime, and its examples name the folder build/.
set_property(TEST e2e.vendors PROPERTY LABELS unsanitized)
