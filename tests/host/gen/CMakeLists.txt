mortise_add_test(
  gen
  LINKS mortise_gen mortise_test_driver
  NEEDS mortise-gen shapes_plugin
  UNSANITIZED ShapesTest.TheWorkOfChoosingAlternativesIsBounded # ten million steps take minutes
  SOURCES build_test.cpp shapes_test.cpp spelling_test.cpp)
set_source_files_properties(
  build_test.cpp
  PROPERTIES
    COMPILE_DEFINITIONS
    "MORTISE_CC=\"${CMAKE_C_COMPILER}\";MORTISE_CXX=\"${CMAKE_CXX_COMPILER}\";MORTISE_BOOST=\"${Boost_INCLUDE_DIRS}\""
)
